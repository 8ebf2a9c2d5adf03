import { maxBy } from "../../../base/lists.js";
import type { Random } from "../../../base/random.js";
import {
  type Customer,
  monthOf,
  type Order,
  revenueByMonth,
  type Store,
  spendingByCustomer,
  unitsByProduct,
} from "./store.js";
import type { Line, Visitor } from "./visitor.js";

/** What a question may be about. A wording names some of these in braces. */
export type Topic = Record<
  "year" | "month" | "order" | "status" | "customer" | "phone" | "product" | "category" | "word",
  string
>;

type Answer = string | number | undefined;

interface Question {
  wordings: string[];
  /** What the reply must consist of. */
  form: string;
  /** From the records. Undefined, empty or 0 when the topic has no single answer worth asking for. */
  answer(store: Store, topic: Topic): Answer;
  /** From the site. */
  find(visitor: Visitor, topic: Topic): Promise<Answer>;
}

export function drawTopic(random: Random, { orders, reviews }: Store): Topic {
  const order = random.pick(orders);
  const { product } = random.pick(order.lines);
  return {
    year: order.date.slice(0, 4),
    month: monthOf(order),
    order: String(order.id),
    status: order.status,
    customer: order.customer.name,
    phone: order.customer.phone,
    product: product.name,
    category: product.category,
    word: random.pick(reviews).text.split(" ")[1]!,
  };
}

/** The key with the highest value, if it has rivals and beats them all. */
function winner(entries: Iterable<[string, number]>): string | undefined {
  const [first, second] = [...entries].sort((a, b) => b[1] - a[1]);
  return first && second && first[1] > second[1] ? first[0] : undefined;
}

const sum = (amounts: (string | number | undefined)[]): number => amounts.reduce((a: number, b) => a + Number(b), 0);
const customerNamed = ({ customers }: Store, name: string): Customer => customers.find((one) => one.name === name)!;
const orderNumbered = ({ orders }: Store, id: string): Order => orders.find((order) => String(order.id) === id)!;
const ordersOf = ({ orders }: Store, name: string): Order[] => orders.filter(({ customer }) => customer.name === name);

const highest = (lines: Line[], column: string): Line | undefined => maxBy(lines, (line) => Number(line[column]));
const lowest = (lines: Line[], column: string): Line | undefined => maxBy(lines, (line) => -Number(line[column]));

export const questions: Question[] = [
  {
    wordings: ["Which product sold the most units in {year}?", "What was our best seller of {year}, by units?"],
    form: "the product's name",
    answer: (store, { year }) => winner(unitsByProduct(store, year)),
    find: async ({ list }, { year }) => highest(await list("Product sales", "Year", year), "Units")?.Product,
  },
  {
    wordings: ["What is the e-mail address of {customer}?", "Look up the e-mail address of our customer {customer}."],
    form: "the address",
    answer: (store, { customer }) => customerNamed(store, customer).email,
    async find({ list, follow }, { customer }) {
      await list("Customers", "Search", customer);
      return (await follow(customer))[0]?.["E-mail"];
    },
  },
  {
    wordings: ["What is the total of the latest {status} order?", "How much was our most recent {status} order?"],
    form: "the number",
    answer: ({ orders }, { status }) => orders.findLast((order) => order.status === status)?.total,
    find: async ({ list }, { status }) => (await list("Orders", "Status", status)).at(-1)?.Total,
  },
  {
    wordings: ["Which is the cheapest product in {category}?", "Find the {category} product with the lowest price."],
    form: "the product's name",
    answer: ({ products }, { category }) =>
      winner(products.filter((product) => product.category === category).map(({ name, price }) => [name, -price])),
    find: async ({ list }, { category }) => lowest(await list("Products", "Category", category), "Price")?.Product,
  },
  {
    wordings: ["Who gave the {product} its lowest rating?", "Which reviewer liked the {product} least?"],
    form: "the full name",
    answer: ({ reviews }, topic) =>
      winner(reviews.filter(({ product }) => product.name === topic.product).map((one) => [one.author, -one.rating])),
    find: async ({ list }, { product }) => lowest(await list("Reviews", "Search", product), "Rating")?.Author,
  },
  {
    wordings: ["What was our revenue in {month} {year}?", "Report the revenue for {month} {year}."],
    form: "the number",
    answer: (store, { year, month }) => revenueByMonth(store, year).get(month),
    find: async ({ list }, { year, month }) =>
      (await list("Monthly revenue", "Year", year)).find(({ Month }) => Month === month)?.Revenue,
  },
  {
    wordings: ["Which customer has the phone number {phone}?", "We missed a call from {phone}. Who was it?"],
    form: "the full name",
    answer: ({ customers }, { phone }) => customers.find((customer) => customer.phone === phone)?.name,
    find: async ({ list }, { phone }) => (await list("Customers", "Search", phone))[0]?.Name,
  },
  {
    wordings: ["Which products are in order {order}?", "List what was bought in order {order}."],
    form: "the product names in alphabetical order, separated by commas",
    answer: (store, { order }) =>
      orderNumbered(store, order)
        .lines.map(({ product }) => product.name)
        .sort()
        .join(", "),
    async find({ list, follow }, { order }) {
      await list("Orders", "Search", order);
      return (await follow(order))
        .map(({ Product }) => Product)
        .sort()
        .join(", ");
    },
  },
  {
    wordings: ["Who spent the most in {year}?", "Who was our top customer of {year}, by spending?"],
    form: "the full name",
    answer: (store, { year }) => winner(spendingByCustomer(store, year)),
    find: async ({ list }, { year }) => highest(await list("Customer spending", "Year", year), "Spent")?.Customer,
  },
  {
    wordings: ["When did {customer} first place an order?", "Find the date of the earliest order by {customer}."],
    form: "the date as YYYY-MM-DD",
    answer: (store, { customer }) => ordersOf(store, customer)[0]?.date,
    find: async ({ list }, { customer }) => (await list("Orders", "Search", customer))[0]?.Date,
  },
  {
    wordings: ["How many units are in stock across {category}?", "Add up the stock of all {category} products."],
    form: "the number",
    answer: ({ products }, { category }) => sum(products.map((one) => (one.category === category ? one.stock : 0))),
    find: async ({ list }, { category }) =>
      sum((await list("Products", "Category", category)).map(({ Stock }) => Stock)),
  },
  {
    wordings: ['How many reviews use the word "{word}"?', 'Count the reviews that say "{word}".'],
    form: "the number",
    answer: ({ reviews }, { word }) => reviews.filter(({ text }) => text.endsWith(word)).length,
    find: async ({ list }, { word }) => (await list("Reviews", "Search", word)).length,
  },
  {
    wordings: ["Which month of {year} had the highest revenue?", "In which month of {year} did we earn most?"],
    form: "the month's name",
    answer: (store, { year }) => winner(revenueByMonth(store, year)),
    find: async ({ list }, { year }) => highest(await list("Monthly revenue", "Year", year), "Revenue")?.Month,
  },
  {
    wordings: ["In which city does the buyer of order {order} live?", "Find the city of whoever placed order {order}."],
    form: "the city",
    answer: (store, { order }) => orderNumbered(store, order).customer.city,
    async find({ list, follow }, { order }) {
      const [line] = await list("Orders", "Search", order);
      await follow(order);
      return (await follow(line!.Customer!))[0]?.City;
    },
  },
  {
    wordings: [
      "What do the {status} orders of {customer} add up to?",
      "Total the {status} orders placed by {customer}.",
    ],
    form: "the number",
    answer: (store, { customer, status }) =>
      sum(ordersOf(store, customer).map((order) => (order.status === status ? order.total : 0))),
    find: async ({ list }, { customer, status }) =>
      sum((await list("Orders", "Search", customer)).map(({ Status, Total }) => (Status === status ? Total : 0))),
  },
  {
    wordings: [
      "How many units of the {product} did we sell in {year}?",
      "Give the units sold of the {product} in {year}.",
    ],
    form: "the number",
    answer: (store, { year, product }) => unitsByProduct(store, year).get(product),
    find: async ({ list }, { year, product }) =>
      (await list("Product sales", "Year", year)).find(({ Product }) => Product === product)?.Units,
  },
  {
    wordings: ["Who placed the largest {status} order, by total?", "Whose {status} order has the highest total?"],
    form: "the full name",
    answer: ({ orders }, { status }) =>
      winner(orders.filter((order) => order.status === status).map(({ customer, total }) => [customer.name, total])),
    find: async ({ list }, { status }) => highest(await list("Orders", "Status", status), "Total")?.Customer,
  },
];
