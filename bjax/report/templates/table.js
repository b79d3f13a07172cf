"use strict";
// Sorting and filtering. Only the rows in view are in the document, so that long tables stay quick.

const LONG_TEXT = 24; // characters; such a cell wraps on paper and in an open row
const dataOf = (element) => JSON.parse(element.querySelector(":scope > script").textContent);

class Listing {
  constructor(element) {
    this.element = element;
    this.notes = dataOf(element);
    const table = element.querySelector("table");
    this.heads = [...table.tHead.rows[0].cells];
    this.given = [...table.querySelectorAll("tbody tr")];
    this.sorted = this.given;
    this.body = table.tBodies[0];
    table.tBodies[1].remove();
    this.limit = Number(element.dataset.atFirst);
    this.search = element.querySelector("input");
    this.menu = element.querySelector("select");
    this.more = element.querySelector(".more");

    const chosen = this.menu ? this.given.map((row) => this.chosenText(row)) : [];
    for (const text of new Set(chosen)) this.menu.add(new Option(text, text));
    this.heads.forEach((head, column) => head.addEventListener("click", () => this.sort(column)));
    this.search.addEventListener("input", () => this.show());
    this.menu?.addEventListener("change", () => this.show());
    this.more.addEventListener("click", () => {
      this.limit *= 4;
      this.show();
    });
    this.body.addEventListener("click", (event) => this.toggleNotes(event.target));
    this.body.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.toggleNotes(event.target);
    });
    this.show();
  }

  chosenText(row) {
    return row.cells[this.element.dataset.choose].textContent;
  }

  notesOf(row) {
    return row.dataset.notes?.split(" ").map((number) => this.notes[number]) ?? [];
  }

  // Numbers start at the highest and words at A. A third click restores the first order.
  sort(column) {
    this.clicks = this.column === column ? (this.clicks + 1) % 3 : 1;
    this.column = column;
    const texts = this.given.map(({ cells }) => cells[column].dataset.order ?? cells[column].textContent);
    const numeric = texts.every((text) => !text || /^-?\d[\d.]*(e[-+]?\d+)?($|[ %,]|\/\d+$)/.test(text));
    const keys = numeric ? texts.map(parseFloat) : texts;
    const compare = numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    const sign = (this.clicks === 1) === numeric ? -1 : 1;
    const emptyLast = (a, b) => !texts[a] - !texts[b];
    const order = [...texts.keys()].sort((a, b) => emptyLast(a, b) || sign * compare(keys[a], keys[b]));
    this.sorted = this.clicks ? order.map((number) => this.given[number]) : this.given;
    for (const head of this.heads) head.ariaSort = null;
    if (this.clicks) this.heads[column].ariaSort = sign > 0 ? "ascending" : "descending";
    this.show();
  }

  matches(row, words) {
    if (this.menu?.value && this.chosenText(row) !== this.menu.value) return false;
    if (!words.length) return true;
    row.searched ??= [...[...row.cells].map((cell) => cell.textContent), ...this.notesOf(row)]
      .join(" ")
      .toLowerCase();
    return words.every((word) => row.searched.includes(word));
  }

  show() {
    const words = this.search.value.toLowerCase().match(/\S+/g) ?? [];
    const matching = this.sorted.filter((row) => this.matches(row, words));
    const shown = matching.slice(0, this.limit);
    for (const row of shown) {
      row.classList.remove("open");
      if (row.dataset.notes) row.tabIndex = 0;
      for (const cell of row.cells) cell.classList.toggle("long", cell.textContent.length > LONG_TEXT);
    }
    this.body.replaceChildren(...shown);
    this.more.hidden = shown.length === matching.length;
    const count = (rows) => rows.length.toLocaleString("en");
    const filtered = matching.length < this.given.length ? ` that match, of ${count(this.given)}` : "";
    this.element.querySelector("output").textContent =
      shown.length < this.given.length ? `Showing ${count(shown)} of ${count(matching)} rows${filtered}.` : "";
  }

  toggleNotes(target) {
    const row = target.closest("tr[data-notes]");
    if (!row || target.closest("a")) return;
    if (!row.classList.toggle("open")) return row.nextElementSibling.remove();
    const below = this.body.insertRow(row.sectionRowIndex + 1);
    below.className = "notes";
    const cell = below.insertCell();
    cell.colSpan = this.heads.length;
    for (const note of this.notesOf(row)) cell.appendChild(document.createElement("p")).textContent = note;
  }
}

for (const element of document.querySelectorAll(".listing")) new Listing(element);
