// Every page, as a reader meets it in Chromium.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { STRINGS } from "../pages/strings.js";
import { inCrates, launch, open, serve, settled } from "./support.js";

const SCRIPT = "<script>alert(1)</script>";
const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true, colorScheme: "dark" };
const folder = mkdtempSync(join(tmpdir(), "anlam-"));
let browser, server;

before(async () => {
  writeFileSync(join(folder, "odd.vec"), `4 2\nkitap 1 0\n${SCRIPT} 1 0.1\n<img/src=x> 1 0.5\nöğretmen -1 1\n`);
  writeFileSync(join(folder, "odd.md"), `# ${SCRIPT}\n\n<img src=x onerror=alert(1)>\n\n[tık](javascript:alert(1))`);
  const stored = ["linear", "neighbors", "documents"].map((name) => inCrates(`anlam-cli/tests/stored/1-${name}.anlam`));
  server = await serve("turkish", join(folder, "odd.vec"), ...stored, inCrates("anlam-nn/tests/tiny/bert"));
  browser = await launch();
});

after(async () => {
  await Promise.all([browser?.close(), server?.stop()]);
  rmSync(folder, { recursive: true });
});

/** Runs `steps` on the page at `hash`, which must cause no faults but those that match `expected`. */
async function visit(hash, steps, { expected, url = server.url, ...options } = {}) {
  const { page, faults } = await open(browser, `${url}#${hash}`, options);
  const act = async (action) => (await action, settled(page));
  await steps(page, act, (selector) => page.locator(selector).allTextContents());
  await page.close();
  assert.deepEqual(
    faults.filter((fault) => !expected?.test(fault)),
    [],
  );
}

async function saved(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return readFileSync(await download.path());
}

const ANSWERS = {
  word: ".graph a",
  calculator: ".equation strong",
  similarity: ".pairs .bar",
  map: ".plane text",
  sentence: ".substitutes a",
  text: ".measure",
  models: ".scores tbody tr",
};

for (const [side, language] of ["tr", "en"].entries()) {
  for (const [screen, options] of Object.entries({ desktop: {}, phone: PHONE })) {
    test(`every page answers its example in ${language} on a ${screen}`, () => {
      const walk = async (page, act, texts) => {
        for (const [view, answer] of Object.entries(ANSWERS)) {
          await act(page.locator("nav").getByText(STRINGS[view][side], { exact: true }).click());
          assert.deepEqual(await texts("h1"), [STRINGS[`${view}.title`][side]]);
          if (view !== "models") await act(page.locator(".examples a").first().click());
          assert.ok((await page.locator(answer).count()) > 0, view);
          assert.deepEqual(await texts("[role=alert]"), []);
          assert.doesNotMatch(await page.locator("body").innerText(), /undefined|NaN|\[object/);
          const width = await page.evaluate(() => document.documentElement.scrollWidth);
          assert.ok(width <= page.viewportSize().width, `${view} is ${width} wide`);
        }
        assert.equal(await page.locator("html").getAttribute("lang"), language);
      };
      return visit(`/${language}/`, walk, options);
    });
  }
}

test("a word is found by keyboard without Turkish letters, and the address keeps the view", () =>
  visit("/tr/word", async (page, act, texts) => {
    await page.locator("#q").pressSequentially("OGRETMEN");
    await page.locator("[role=option]:first-child").getByText("öğretmen", { exact: true }).waitFor();
    await page.waitForLoadState("networkidle");
    await page.keyboard.press("ArrowDown");
    await act(page.keyboard.press("Enter"));
    assert.deepEqual(await texts(".headword h2"), ["öğretmen"]);

    await page.keyboard.type("çocuklar");
    await page.locator("#fold-1").focus();
    await act(page.keyboard.press("Space"));
    assert.equal(await page.evaluate(() => document.activeElement.id), "fold-1");
    assert.ok((await texts(".forms a")).some((form) => form.startsWith("çocuk")));
    await act(page.locator("#pos").selectOption("VERB"));
    assert.deepEqual(await texts(".ranking .pos"), Array(10).fill("eylem"));

    const words = await texts(".ranking a");
    await act(page.locator("#language").click());
    await act(page.reload());
    assert.deepEqual([await texts(".ranking a"), await texts(".ranking .pos")], [words, Array(10).fill("verb")]);
    await act(page.locator(".graph a").nth(1).click());
    assert.deepEqual(await texts(".headword h2"), [words[0]]);
    await act(page.goBack());
    assert.deepEqual(await texts(".headword h2"), ["çocuklar"]);
  }));

test("markup in a word or a card stays text", () =>
  visit("/en/word?q=kitap&m=turkish&m=odd", async (page, act, texts) => {
    const shows = async (selector) => {
      assert.ok((await texts(selector)).includes(SCRIPT), selector);
      assert.equal(await page.locator("main :is(script, img, [href^=javascript])").count(), 0);
    };
    const goTo = (view, values) => act(page.goto(`${server.url}#/en/${view}?${new URLSearchParams(values)}`));
    assert.deepEqual(await texts(".model"), ["turkish", "odd"]);
    await shows(".ranking a");
    await shows(".graph text");
    await goTo("word", { q: SCRIPT, m: "odd" });
    await shows(".headword h2");
    await page.locator("#q").fill("<s");
    await page.getByRole("option", { name: SCRIPT }).waitFor();
    await goTo("calculator", { mode: "sum", q: "kitap + kitap", m: "odd" });
    await shows(".equation strong");
    await goTo("similarity", { q: `kitap ${SCRIPT}`, m: "odd" });
    await shows(".pairs a");
    await goTo("map", { q: `${SCRIPT}: kitap ${SCRIPT}`, m: "odd" });
    await shows(".plane text");
    await shows(".legend li");
    await goTo("text", { q: SCRIPT });
    await goTo("sentence", { q: SCRIPT });
    assert.match((await texts(".running")).join(""), /alert/);
    await goTo("models", { open: "odd.card" });
    await shows(".card h4");
  }));

test("a map zooms, keeps its zoom in the address, and is saved", () =>
  visit("/en/map", async (page, act, texts) => {
    await act(page.locator(".examples a").first().click());
    await act(page.locator("#method").selectOption("tsne"));
    const boxes = await page
      .locator(".plane text")
      .evaluateAll((all) => all.map((it) => it.getBoundingClientRect().toJSON()));
    const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top + 4 < b.bottom && b.top + 4 < a.bottom;
    assert.equal(boxes.length, 28);
    assert.ok(boxes.every((a) => boxes.every((b) => a === b || !overlap(a, b))));

    const place = async () => Number(await page.locator(".plane circle").first().getAttribute("cx"));
    const start = await place();
    for (const key of ["+", "ArrowLeft"]) await page.locator(".plane").press(key);
    await page.waitForURL(/zoom=1.4_-/);
    const moved = await place();
    await act(page.reload());
    assert.ok(Math.abs(moved - start) > 1 && Math.abs(moved - (await place())) < 1);

    assert.match(String(await saved(page, page.getByText("Save SVG"))), /<text[^>]*>kiraz</);
    assert.equal(String((await saved(page, page.getByText("Save PNG"))).subarray(1, 4)), "PNG");
    assert.deepEqual(await texts("[role=alert]"), []);
  }));

test("pairs, sums, sentences and texts are read as people write them", () =>
  visit("/tr/similarity", async (page, act, texts) => {
    const ask = async (hash, text) => {
      await act(page.goto(`${server.url}#${hash}`));
      await page.locator("#q").fill(text);
      await act(page.locator("#q").press("Control+Enter"));
    };
    await ask("/tr/similarity", "siyah beyaz,anne baba\nkedi;köpek;7,5\n\ngit\tgel\nyalnız\nev qqqq");
    assert.deepEqual(await texts(".pairs tbody th"), [
      "siyah – beyaz",
      "anne – baba",
      "kedi – köpek",
      "git – gel",
      "ev – qqqq",
    ]);
    assert.match(await page.locator(".answer").innerText(), /atlananlar: yalnız[^]*0,\d{3}[^]*“qqqq” bilinmiyor/);
    await ask("/tr/calculator?mode=sum", "kral -erkek+kadın");
    assert.match((await texts(".equation"))[0], /^kral \+ kadın − erkek ≈ \p{L}+/u);
    await ask("/tr/calculator?mode=sum&m=odd", "kitap + kita");
    await act(page.locator("[role=alert] a").first().click());
    assert.equal(await page.locator("#q").inputValue(), "kitap + kitap");
    await ask("/tr/sentence", "😀 Ayşe dün Ankara'dan geldi.");
    assert.ok((await texts(".running mark")).includes("Ankara'danülke ya da yerleşim"));
    assert.ok((await texts(".gloss ul li")).includes("ayrılma") && (await texts(".lemma")).includes("gel"));
    await ask("/tr/text", "Kedi ve tilki");
    assert.deepEqual(await texts(".headword h2"), ["hayvan"]);
    assert.ok((await texts(".weighed mark")).includes("Kedi"));
    for (const model of ["1-neighbors", "1-documents"]) {
      await act(page.locator("#m").selectOption(model));
      assert.match((await texts(".documents li"))[0], /\d+\. satır/);
    }
  }));

test("scores sort by any column, and only word vectors are offered", () =>
  visit("/en/models", async (page, act, texts) => {
    const values = async () => (await texts(".scores td:nth-child(4)")).map((cell) => Number(cell.slice(0, 5)));
    const unsorted = await values();
    await page.locator(".scores").getByRole("button", { name: "Score" }).click();
    await act(page.reload());
    assert.deepEqual(
      await values(),
      unsorted.toSorted((a, b) => b - a),
    );
    assert.deepEqual(await texts("article:has([download]) h2"), ["turkish", "odd"]);
    assert.match(String(await saved(page, page.getByText("word2vec text").last())), /^4 2\nkitap /);
  }));

test("unknown words and failures say what to do next", () => {
  const steps = async (page, act, texts) => {
    assert.deepEqual(await texts("[role=alert] p:first-child"), ["Model “ogretmen” sözcüğünü bilmiyor."]);
    await act(page.locator("[role=alert]").getByText("öğretmen").click());
    assert.deepEqual(await texts(".headword h2"), ["öğretmen"]);
    await page.route("**/v1/near", (route) => route.abort(), { times: 1 });
    await act(page.locator("#go").click());
    assert.deepEqual(await texts("[role=alert] p"), ["Sunucuya ulaşılamıyor."]);
    await act(page.getByText("Yeniden dene").click());
    assert.deepEqual(await texts(".headword h2"), ["öğretmen"]);
  };
  return visit("/tr/word?q=ogretmen&m=odd", steps, { expected: /ERR_FAILED/ });
});

test("a server with a token asks for it, and the theme is remembered", async (context) => {
  const guarded = await serve(join(folder, "odd.vec"), "--token", "gizli");
  context.after(guarded.stop);
  const steps = async (page, act, texts) => {
    await page.locator("#token").fill("gizli");
    await page.keyboard.press("Enter");
    assert.match(String(await saved(page, page.getByText("word2vec text"))), /^4 2\n/);
    assert.ok(!(await texts("nav a")).includes("Text"));
    const paper = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    const light = await paper();
    await page.locator("#theme").click();
    await act(page.reload());
    assert.notEqual(await paper(), light);
  };
  await visit("/en/models", steps, { url: guarded.url, expected: /401/ });
});
