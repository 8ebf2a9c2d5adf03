import { shopTask } from "../support/shop-task.js";

export default shopTask(30);
