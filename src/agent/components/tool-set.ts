import { z } from "zod";
import { type Behaviour, defineKind, type Scene } from "../behaviour.js";
import type { Tool } from "../task.js";
import { prose, toolName } from "./fields.js";

function keeps(scene: Scene, wanted: (tool: Tool) => boolean): Behaviour {
  return {
    tools(tools) {
      if (!tools.every(wanted)) scene.acted();
      return tools.filter(wanted);
    },
  };
}

export const toolFilter = defineKind({
  description: "Of the task's tools, offers only those in `keep`. The harness's own code can still call the others.",
  modes: ["tool-use", "long-context"],
  strategy: "manage-tools",
  fields: { keep: z.array(toolName) },
  summary: ({ keep }) => (keep.length ? `keeps only ${keep.join(", ")}` : "hides all the task's tools"),
  start: ({ keep }, scene) => keeps(scene, ({ name }) => keep.includes(name)),
});

export const actionSpace = defineKind({
  description:
    'With `space` "shell", removes the predefined file tools and leaves the shell. With "tools", keeps both.',
  modes: ["tool-use"],
  strategy: "manage-tools",
  fields: { space: z.enum(["shell", "tools"]) },
  summary: ({ space }) =>
    space === "shell" ? "offers the shell without the file tools" : "offers file tools and the shell",
  start: ({ space }, scene) => keeps(scene, ({ group }) => space === "tools" || group !== "files"),
});

export const toolEdit = defineKind({
  description: "Gives the task's `tool` a clearer name (`rename`), a clearer `description`, or both.",
  modes: ["tool-use", "knowledge"],
  strategy: "manage-tools",
  fields: {
    tool: toolName,
    rename: z
      .string()
      .regex(/^[\w-]{1,64}$/)
      .optional(),
    description: prose.optional(),
  },
  summary: ({ tool, rename }) => (rename ? `renames ${tool} to ${rename}` : `describes ${tool} anew`),
  start: ({ tool: target, rename, description }, scene) => ({
    tools: (tools) =>
      tools.map((tool) => {
        if (tool.name !== target) return tool;
        scene.acted();
        return { ...tool, name: rename ?? tool.name, description: description ?? tool.description };
      }),
  }),
});

/** Adds a tool, in place of any with its name. */
export function offers(tool: Tool): Behaviour {
  return { tools: (tools) => [...tools.filter(({ name }) => name !== tool.name), tool] };
}

export function parameters(properties: Record<string, Tool["parameters"]>): Tool["parameters"] {
  return { type: "object", properties, required: Object.keys(properties) };
}
