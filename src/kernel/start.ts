// What Jupyter runs, with the path of a connection file.
import { messageOf } from "../base/errors.js";
import { startCompiler } from "./compiler.js";

try {
  // The compiler takes longest, so it starts before the rest is loaded.
  const compiler = await startCompiler();
  const { serve } = await import("./server.js");
  await serve(process.argv[2]!, compiler);
  process.exit(0);
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exit(1);
}
