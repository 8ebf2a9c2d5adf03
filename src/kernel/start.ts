// What Jupyter runs, with the path of a connection file.
import { messageOf } from "../base/errors.js";
import { serve } from "./server.js";

try {
  await serve(process.argv[2]!);
  process.exit(0);
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exit(1);
}
