// Plans, labels the work list, and gates. Reads a URL and a batch on standard input, and prints both answers.
import { readFileSync } from "node:fs";
import createClient from "openapi-fetch";
import type { paths } from "./contract.js";

const given: { url: string; scores: number[]; truth: number[]; budget?: number } = JSON.parse(
  readFileSync(0, "utf8"),
);
const client = createClient<paths, "application/json" | "application/problem+json">({ baseUrl: given.url });
const batch = { scores: given.scores, scale: "logit" as const, require: { f1: 0.5 } };

const planned = await client.POST("/v1/plan", { body: { ...batch, budget: given.budget } });
if (planned.error) throw new Error(planned.error.detail);

const index = planned.data.categories[0].indices;
const labels = { index, value: index.map((at) => given.truth[at]) };
const gated = await client.POST("/v1/gate", { body: { ...batch, labels, plan: planned.data.plan } });
if (gated.error) throw new Error(gated.error.detail);

const verdict: "pass" | "fail" | "undecided" = gated.data.verdict;
console.log(JSON.stringify({ plan: planned.data, gate: gated.data, verdict }));
