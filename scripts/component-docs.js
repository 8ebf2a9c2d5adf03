// Users and proposers read the same reference.
import { writeFileSync } from "node:fs";
import { componentReference } from "../dist/search/proposers/dossier.js";

writeFileSync("docs/components.md", componentReference());
