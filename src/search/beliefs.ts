export interface Belief {
  mean: number;
  spread: number;
}

/**
 * Bayesian logistic regression, updated one episode at a time by assumed-density filtering with MacKay's (1992) probit
 * approximation. An episode's log-odds are the sum of the effects in play, such as its instance's and each edit's.
 */
export class Beliefs<Effect> {
  private readonly places = new Map<Effect, number>();
  private readonly means: number[] = [];
  private readonly covariance: number[][] = [];

  /** An effect that is known already keeps what was learned of it. */
  add(effect: Effect, { mean, spread }: Belief): void {
    if (this.places.has(effect)) return;
    this.places.set(effect, this.means.length);
    for (const row of this.covariance) row.push(0);
    this.covariance.push([...this.means.map(() => 0), spread ** 2]);
    this.means.push(mean);
  }

  about(effect: Effect): Belief {
    const place = this.places.get(effect)!;
    return { mean: this.means[place]!, spread: Math.sqrt(Math.max(0, this.covariance[place]![place]!)) };
  }

  observe(effects: Effect[], score: number): void {
    const places = effects.map((effect) => this.places.get(effect)!);
    const inPlay = (values: number[]): number => places.reduce((total, place) => total + values[place]!, 0);
    const pulls = this.covariance.map(inPlay);
    const damping = 1 / Math.sqrt(1 + (Math.PI * inPlay(pulls)) / 8);
    const expected = 1 / (1 + Math.exp(-damping * inPlay(this.means)));
    const information = expected * (1 - expected) * damping ** 2;
    for (const [place, row] of this.covariance.entries()) {
      this.means[place]! += pulls[place]! * damping * (score - expected);
      for (let other = 0; other < row.length; other++) row[other]! -= pulls[place]! * pulls[other]! * information;
    }
  }
}
