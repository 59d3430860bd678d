import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { preview, scenario } from "./scenario.mjs";

const TARGET = "content/targets/toy1.toml";
const edit = (old, now) => writeFileSync(join(preview.folder, TARGET), preview.read(TARGET).replace(old, now));

scenario("under serve an edit shows, and an error shows over the last good page", {}, async (page) => {
  await page.goto(preview.url("isa/TOY1.html"));
  edit("The first toy.", "The oldest toy.");
  await page.getByText("The oldest toy.").waitFor();

  edit("raise     signal", "raise sginal");
  await page.getByRole("alert").getByText("sginal").waitFor();
  assert.ok(await page.getByText("The oldest toy.").isVisible());

  edit("raise sginal", "lift signal");
  await page.locator("#lift").waitFor();
  assert.equal(await page.getByRole("alert").count(), 0);
});
