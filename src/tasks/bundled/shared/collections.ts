import type { Tool } from "../../../agent/task.js";
import type { JsonObject } from "../../../base/json.js";
import { times } from "../../../base/lists.js";
import { words } from "./draw.js";
import { refuse, type Shape, tool } from "./tool.js";

/**
 * The rest of a service, which the job does not need: list, get, create, update and delete for each kind of record.
 * `kinds` maps a record's name to its fields.
 */
export function collectionTools(service: string, kinds: Record<string, string>): Tool[] {
  return Object.entries(kinds).flatMap(([kind, fieldNames]) => {
    const fields = words(fieldNames);
    const noun = kind.replaceAll("_", " ");
    const records = new Map(
      times(2, (index): [number, JsonObject] => [index + 1, { id: index + 1, [fields[0]!]: `${noun} ${index + 1}` }]),
    );
    let lastId = records.size;
    const find = (id: number): JsonObject => records.get(id) ?? refuse(`No ${noun} has the id ${id}.`);
    const shape = (suffix: string): Shape => Object.fromEntries(fields.map((field) => [field + suffix, "string"]));
    return [
      tool(`${service}_list_${kind}s`, `List the ${noun}s.`, {}, () => [...records.values()]),
      tool(`${service}_get_${kind}`, `Get one ${noun}.`, { id: "integer" }, ({ id }) => find(id)),
      tool(`${service}_create_${kind}`, `Create one ${noun}.`, shape(""), (values) => {
        records.set(++lastId, { ...values, id: lastId });
        return find(lastId);
      }),
      tool(`${service}_update_${kind}`, `Change one ${noun}.`, { id: "integer", ...shape("?") }, (values) =>
        Object.assign(find(values.id), values),
      ),
      tool(`${service}_delete_${kind}`, `Delete one ${noun}.`, { id: "integer" }, ({ id }) => {
        find(id);
        return { deleted: records.delete(id) };
      }),
    ];
  });
}
