import { Outage, type Reply } from "../models/contract.js";
import { chargeFor, type Ledger, type Quote } from "./budget.js";
import type { Journal } from "./journal.js";
import type { Exchange } from "./play.js";

/** Whoever was making the call is gone, so it may have been paid for. */
export class LostCall extends Error {
  override name = "LostCall";
}

/** Answers from the journal, from an equal call in flight, or else by a new call within the budget. */
export function journalExchange(journal: Journal, ledger: Ledger, signal: AbortSignal): Exchange {
  const inFlight = new Map<string, Promise<Reply>>();
  let unwritable: unknown;

  function record(key: string, quote: Quote, reply?: Reply): void {
    const charge = chargeFor(quote, reply ?? { usage: {}, seconds: 0, failure: "timeout" });
    ledger.pay(quote, charge);
    try {
      journal.addReply({ key, reply, charge, spent: ledger.spent });
    } catch (error) {
      unwritable = error;
      throw error;
    }
  }

  async function pay(key: string, quote: Quote, call: () => Promise<Reply>): Promise<Reply> {
    const held = await ledger.reserve(quote);
    try {
      signal.throwIfAborted();
      // Nothing more is bought once it cannot be kept.
      if (unwritable) throw unwritable;
      const reply = await call();
      record(key, quote, reply);
      return reply;
    } catch (error) {
      if (error instanceof LostCall) record(key, quote);
      throw error;
    } finally {
      ledger.release(held);
    }
  }

  return async (key, quote, call) => {
    while (inFlight.has(key)) {
      await inFlight.get(key)?.catch((error) => {
        if (error instanceof Outage) throw error;
      });
    }
    const recorded = journal.reply(key);
    if (recorded) return recorded;
    const paying = pay(key, quote, call).finally(() => inFlight.delete(key));
    inFlight.set(key, paying);
    return paying;
  };
}
