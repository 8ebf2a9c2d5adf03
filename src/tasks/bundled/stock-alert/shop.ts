import { times } from "../../../base/lists.js";
import type { Random } from "../../../base/random.js";
import type { Slot } from "../shared/blueprint.js";
import { people, phrase, words } from "../shared/draw.js";

export interface Product {
  sku: string;
  name: string;
  stock: number;
  threshold: number;
}

export interface Shop {
  products: Product[];
  buyer: string;
  sheet: string;
  /** The sheet's header, whose order varies. */
  columns: ("sku" | "stock" | "name" | "threshold")[];
}

const styles = words(`Red Blue Green Black White Grey Oak Steel Glass Linen Small Large Tall Round Square Classic
  Travel Garden Kitchen Office`);
const goods = words("mug lamp bowl vase tray clock basket towel kettle jar mat stool shelf frame candle rug pot box");

export function isLow({ stock, threshold }: Product): boolean {
  return stock < threshold;
}

export function generate(random: Random, { size, round }: Slot): { input: string; data: Shop } {
  const small = size === "small";
  // Catalogues spread evenly on a log scale from 8 to 350.
  const count = small ? random.integer(5, 6) : Math.round(8 * (350 / 8) ** random.next());
  const low = small ? 1 + (round % 2) : random.integer(2, 3 + Math.floor(count / 30));
  const firstName = random.integer(0, styles.length * goods.length - 1);
  const stocked = times(count, (index) => {
    const threshold = random.integer(5, 40);
    // One product sits exactly at its threshold, which is not below it.
    const surplus = index < low ? -random.integer(1, threshold) : index === low ? 0 : random.integer(1, 30);
    return { stock: threshold + surplus, threshold };
  });
  const firstSku = random.integer(100, 600);
  const letter = random.pick([..."ABCDKMPT"]);
  const products = random.shuffle(stocked).map((levels, index) => {
    // Stepping by 37, which shares no factor with the number of names, visits each of them once.
    const name = (firstName + 37 * index) % (styles.length * goods.length);
    const [style, good] = [styles[name % styles.length], goods[Math.floor(name / styles.length)]];
    return { sku: `${letter}${firstSku + index}`, name: `${style} ${good}`, ...levels };
  });
  const buyer = `${people(random, 1)[0]!.split(" ")[0]!.toLowerCase()}@shop.example`;
  const sheet = random.pick(["Restock", "Reorder", "Alerts", "Shortages"]);
  const columns = small ? (["sku", "stock"] as const) : (["sku", "stock", "name", "threshold"] as const);
  const input = phrase(
    random,
    [
      "Find every product whose stock is below its threshold.",
      "Check the shop for products with stock below their threshold.",
      "Some products have fallen below their stock threshold.",
      "We must reorder all products that are under their stock threshold.",
    ],
    [`Add a row for each to the sheet "${sheet}",`, `Record each one in the sheet "${sheet}",`],
    [
      `and send ${buyer} one e-mail per product, with its SKU in the subject.`,
      `and e-mail ${buyer} about each separately, putting the SKU in the subject.`,
    ],
  );
  return { input, data: { products, buyer, sheet, columns: random.shuffle(columns) } };
}
