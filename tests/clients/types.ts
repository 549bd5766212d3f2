// Compiled and never run: what the generated types must allow, and what they must refuse.
import createClient from "openapi-fetch";
import type { components, paths } from "./tablelog.js";

type Schemas = components["schemas"];
const api = createClient<paths>();
const path = { id: "x" };
const moves = "/v1/games/{id}/moves";

await api.POST("/v1/games", { body: { game: "immunity", players: ["Ana", "Bo"], dealing: "server" } });
await api.POST(moves, {
  params: { path, header: { "Idempotency-Key": "1" } },
  body: { move: { type: "waste", card: "8D" }, expected_version: 1 },
});
await api.POST("/v1/games/{id}/house-rules", { params: { path }, body: { changes: { difficulty: "hard" } } });
await api.GET("/v1/games/{id}/stream", { params: { path, header: { "Last-Event-ID": "4" } }, parseAs: "stream" });
await api.GET("/v1/stats/{game}/{statistic}", {
  params: { path: { game: "x", statistic: "y" }, query: { limit: 1, offset: 1, opponent: "Bo", player_count: [2, 3] } },
});

const { data: view, error } = await api.GET("/v1/games/{id}", { params: { path } });
if (view) await api.POST("/v1/games/{id}/moves/batch", { params: { path }, body: { moves: [{ move: view.legal_moves[0] }] } });
if (view?.game === "immunomon") view.options.difficulty satisfies string | undefined;
// @ts-expect-error: Domination has no camps
if (view?.game === "domination") view.table.seats[0].camps;
// @ts-expect-error: a waste needs its card
await api.POST(moves, { params: { path }, body: { move: { type: "waste" } } });
// @ts-expect-error: rounds is a number
({ game: "immunity", players: [], options: { rounds: "one" } }) satisfies Schemas["NewGame"];

"version_conflict" satisfies Schemas["ErrorCode"];
if (error?.code === "a_code_of_a_later_version") console.log(error.detail);
export const low = (row: Schemas["StatsRow"]): number | null | undefined => row.low;
