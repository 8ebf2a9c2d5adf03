import type { Environment } from "../../../agent/task.js";
import type { JsonObject } from "../../../base/json.js";
import type { TaskSize } from "../shared/blueprint.js";
import { collectionTools } from "../shared/collections.js";
import { same } from "../shared/reading.js";
import { refuse, tool } from "../shared/tool.js";
import { type Email, gradeAlerts } from "./grade.js";
import type { Product, Shop } from "./shop.js";

const shopRecords = {
  order: "customer status note",
  customer: "name email city",
  coupon: "code amount expires",
  review: "product rating text",
  refund: "order amount reason",
  supplier: "name email phone",
  tag: "name",
  tax_rate: "name country percent",
  shipping_zone: "name countries",
  gift_card: "code balance",
  webhook: "topic url",
};
const sheetRecords = { chart: "title sheet range", named_range: "name sheet range", comment: "text sheet cell" };
const emailRecords = { draft: "subject to body", contact: "name address", label: "name", filter: "name query action" };

export function openServices(shop: Shop, size: TaskSize): Environment {
  const small = size === "small";
  const perPage = small ? 3 : 25;
  const products = structuredClone(shop.products);
  const sheets: Record<string, string[][]> = { [shop.sheet]: [shop.columns], Returns: [["order", "reason"]] };
  const sent: Email[] = [];

  const productWith = (sku: string): Product =>
    products.find((product) => same(product.sku, sku)) ?? refuse(`No product has the SKU "${sku}".`);
  const sheetNamed = (name: string): string[][] =>
    Object.entries(sheets).find(([known]) => same(known, name))?.[1] ??
    refuse(`No sheet "${name}". There are: ${Object.keys(sheets).join(", ")}.`);
  const detailsOf = (product: Product): JsonObject => ({
    ...product,
    status: "published",
    price: 4.99 + (Number(product.sku.slice(1)) % 40),
    url: `https://shop.example/products/${product.name.toLowerCase().replace(" ", "-")}`,
    description: `${product.name} from our own range. Ships in two working days, and may be returned within 30.`,
  });

  const tools = [
    tool("shop_list_products", "List one page of products.", { "page?": "integer" }, ({ page = 1 }) => {
      const pages = Math.ceil(products.length / perPage);
      if (page < 1 || page > pages) refuse(`The pages are 1 to ${pages}.`);
      const shown = products.slice((page - 1) * perPage, page * perPage);
      return { page, pages, products: shown.map(small ? ({ name: _, ...levels }) => levels : detailsOf) };
    }),
    tool("shop_get_product", "Get a product's details.", { sku: "string" }, ({ sku }) => detailsOf(productWith(sku))),
    tool("shop_set_stock", "Change a product's stock.", { sku: "string", stock: "integer" }, ({ sku, stock }) => {
      productWith(sku).stock = stock;
      return { sku, stock };
    }),
    tool("sheets_list", "List the sheets.", {}, () => Object.keys(sheets)),
    tool("sheets_read", "Read a sheet's rows.", { sheet: "string" }, ({ sheet }) => sheetNamed(sheet)),
    tool("sheets_append_row", "Add a row of comma-separated values.", { sheet: "string", row: "string" }, (args) => {
      const rows = sheetNamed(args.sheet);
      const cells = args.row.split(",").map((cell) => cell.trim());
      if (cells.length !== rows[0]!.length) refuse(`The sheet has ${rows[0]!.length} columns, not ${cells.length}.`);
      return { added_row: rows.push(cells) };
    }),
    tool("sheets_delete_row", "Delete a row by number.", { sheet: "string", row: "integer" }, ({ sheet, row }) => {
      const rows = sheetNamed(sheet);
      if (row < 2 || row > rows.length) refuse(`Row ${row} is not a row of data.`);
      return { deleted: rows.splice(row - 1, 1)[0] };
    }),
    tool("email_send", "Send an e-mail.", { to: "string", subject: "string", body: "string" }, (email) => {
      sent.push(email);
      return { sent: true };
    }),
    tool("email_list_sent", "List the sent e-mails.", {}, () => sent.map(({ to, subject }) => ({ to, subject }))),
  ];
  if (!small) {
    tools.push(
      ...collectionTools("shop", shopRecords),
      ...collectionTools("sheets", sheetRecords),
      ...collectionTools("email", emailRecords),
    );
    tools.sort((a, b) => (a.name < b.name ? -1 : 1));
  }
  return { tools, grade: () => gradeAlerts(shop, { products, rows: sheets[shop.sheet]!.slice(1), sent }) };
}
