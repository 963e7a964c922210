// This gives the text of an editor of rich text, with one line for each paragraph as a person would type it.
function () {
  const lines = [];
  let open = false;
  const add = (text) => {
    if (!open) lines.push("");
    lines[lines.length - 1] += text;
    open = true;
  };
  const visit = (node) => {
    if (node.nodeType === Node.TEXT_NODE && (open || /[^ \n\t]/.test(node.data))) add(node.data);
    if (node.nodeType !== Node.ELEMENT_NODE) return;
    const display = getComputedStyle(node).display;
    // Editors draw their placeholders and handles as parts that cannot be edited.
    if (display === "none" || node.contentEditable === "false" && !display.startsWith("inline")) return;
    if (node.nodeName === "BR") add("");
    const breaks = node.nodeName === "BR" || !/^(inline|contents)/.test(display);
    if (breaks) open = false;
    node.childNodes.forEach(visit);
    if (breaks) open = false;
  };
  this.childNodes.forEach(visit);
  return lines.join("\n").replaceAll("\u00a0", " ").replace(/[\u200b\ufeff]/g, "");
}
