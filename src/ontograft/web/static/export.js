// Downloads the ontology, the typed mentions or the report.
import { h } from "../dom.js";
import { noun } from "../model.js";
import { choice, field, openDialog } from "./dialog.js";

// A format's title and the end of its file's name, where its own name is not enough.
const FORMATS = {
  html: ["Report to mail (HTML)"],
  codebook: ["Codebook (Markdown)", "codebook.md"],
  "codebook-docx": ["Codebook (Word)", "codebook.docx"],
  xlsx: ["Excel"],
  owl: ["OWL (RDF/XML)"],
  ttl: ["OWL (Turtle)"],
  skos: ["SKOS (Turtle)", "skos.ttl"],
  obographs: ["OBO Graphs", "obographs.json"],
  robot: ["ROBOT template", "robot.tsv"],
  brat: ["brat configuration", "conf"],
  jsonl: ["JSON Lines"],
  parquet: ["Parquet"],
  textee: ["TextEE", "textee.jsonl"],
  "label-studio": ["Label Studio", "label-studio.json"],
};

export function exportForm(app) {
  const groups = {
    "For readers": app.formats.reports,
    "The ontology": app.formats.tree,
    [`The typed ${noun()}s`]: app.formats.mentions,
  };
  const option = (value) => h("option", { value }, FORMATS[value]?.[0] ?? value.toUpperCase());
  const format = h(
    "select",
    Object.entries(groups).map(([label, names]) => h("optgroup", { label }, names.map(option))),
  );
  const labels = ["Leave out proposals that are not yet accepted", "Only the new types", "Leave out the sentences"];
  const boxes = labels.map((label) => choice({ type: "checkbox" }, label));
  openDialog({
    title: "Export",
    body: [field("Format", format), h("div", boxes)],
    confirm: "Download",
    async submit() {
      const [accepted, additions, textless] = boxes.map((box) => box.control.checked);
      const href = URL.createObjectURL(
        await app.source.export({ format: format.value, accepted, additions, text: !textless }),
      );
      h("a", { href, download: `${app.name}.${FORMATS[format.value]?.[1] ?? format.value}` }).click();
      // The browser reads the file after the click has returned.
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    },
  });
}
