import { times } from "../../../base/lists.js";
import { seeded } from "../../../base/random.js";
import type { TaskSize } from "../shared/blueprint.js";
import { months, people, sample, words } from "../shared/draw.js";

export interface Product {
  name: string;
  category: string;
  price: number;
  stock: number;
}

export interface Customer {
  name: string;
  email: string;
  phone: string;
  city: string;
}

export interface Order {
  id: number;
  date: string;
  customer: Customer;
  status: string;
  lines: { product: Product; units: number }[];
  total: number;
}

export interface Review {
  product: Product;
  author: string;
  rating: number;
  text: string;
}

export interface Store {
  products: Product[];
  customers: Customer[];
  /** The oldest first. */
  orders: Order[];
  reviews: Review[];
}

export const years = ["2023", "2024"];
export const statuses = ["complete", "pending", "cancelled"];
export const categories: Record<string, string[]> = {
  Clothing: words("Jacket Scarf Shirt Sweater Gloves Shorts Raincoat Socks Vest Belt Hoodie Jeans"),
  Camping: words("Tent Stove Lantern Backpack Compass Hammock Flask Torch Rope Cooler Tarp Kettle"),
};

const cities = words("Lisbon Oslo Dublin Vienna Prague Madrid Berlin Athens Geneva Warsaw Milan Bristol");
const remarks = {
  good: words("sturdy comfortable excellent light handsome"),
  bad: words("flimsy disappointing heavy overpriced damaged"),
};

export function stockStore(seed: number, size: TaskSize): Store {
  const random = seeded(seed);
  const count =
    size === "small"
      ? { perCategory: 3, customers: 4, orders: 12, reviews: 12 }
      : { perCategory: 12, customers: 24, orders: 400, reviews: 200 };
  const products = Object.entries(categories).flatMap(([category, names]) =>
    sample(random, names, count.perCategory).map((name) => ({
      name,
      category,
      price: random.integer(8, 95),
      stock: random.integer(1, 60),
    })),
  );
  const customers = people(random, count.customers).map((name, index) => ({
    name,
    email: `${name.split(" ")[0]!.toLowerCase()}${random.integer(1, 99)}@mail.example`,
    phone: `555-${random.integer(10, 99)}${index + 10}`,
    city: random.pick(cities),
  }));
  const firstId = random.integer(100, 500);
  // No two orders share a date, so "the latest" has one meaning.
  const days = sample(
    random,
    times(365 * years.length, (day) => day),
    count.orders,
  ).sort((a, b) => a - b);
  const orders = days.map((day, index): Order => {
    const lines = sample(random, products, random.integer(1, 2)).map((product) => ({
      product,
      units: random.integer(1, 9),
    }));
    return {
      id: firstId + index,
      date: new Date(Date.UTC(Number(years[0]), 0, day + 1)).toISOString().slice(0, 10),
      customer: random.pick(customers),
      status: random.next() < 0.6 ? "complete" : random.pick(statuses.slice(1)),
      lines,
      total: lines.reduce((sum, { product, units }) => sum + product.price * units, 0),
    };
  });
  const reviews = times(count.reviews, (): Review => {
    const rating = random.integer(1, 5);
    const text = `${random.pick(["Very", "Quite", "Really"])} ${random.pick(rating > 3 ? remarks.good : remarks.bad)}`;
    return { product: random.pick(products), author: random.pick(customers).name, rating, text };
  });
  return { products, customers, orders, reviews };
}

/** Adds up the complete orders of a year, or of all time for "". */
function report(entriesOf: (order: Order) => [string, number][]): (store: Store, year: string) => Map<string, number> {
  return ({ orders }, year) => {
    const totals = new Map<string, number>();
    const counted = orders.filter(({ status, date }) => status === "complete" && date.startsWith(year));
    for (const [key, amount] of counted.flatMap(entriesOf)) totals.set(key, (totals.get(key) ?? 0) + amount);
    return totals;
  };
}

export const monthOf = ({ date }: Order): string => months[Number(date.slice(5, 7)) - 1]!;

export const unitsByProduct = report(({ lines }) => lines.map(({ product, units }) => [product.name, units]));
export const revenueByMonth = report((order) => [[monthOf(order), order.total]]);
export const spendingByCustomer = report(({ customer, total }) => [[customer.name, total]]);
