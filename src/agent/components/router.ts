import { z } from "zod";
import { remembered } from "../../base/cache.js";
import { defineKind } from "../behaviour.js";
import { nearest } from "../retrieval.js";

const routes = z.record(z.string(), z.array(z.string()).min(1));
export type Routes = z.output<typeof routes>;

const samplesOf = remembered((table: Routes) =>
  Object.entries(table).flatMap(([route, inputs]) => inputs.map((input) => ({ route, input }))),
);

export function routeFor(table: Routes, request: string): string | undefined {
  return nearest(samplesOf(table), ({ input }) => input, request)[0]?.route;
}

export const router = defineKind({
  description:
    "Makes the harness a mixture. `routes` maps each route's name to sample requests, and a request takes the route of its nearest sample by BM25. A component with a `route` field acts only on that route.",
  modes: ["knowledge", "planning"],
  strategy: "hooks",
  fields: { routes },
  summary: ({ routes: table }) => `sends each request down one of ${Object.keys(table).length} routes`,
  start(_, scene) {
    scene.acted();
    return {};
  },
});
