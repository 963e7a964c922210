// Posts the form on each press and edit, and brings the page into line with the answer. Elements are
// kept from one answer to the next, so that the focus and what is being typed survive.
"use strict";
const form = document.forms[0];

// edited holds the fields that a person has changed and that the server may not have taken yet.
const edited = new Set();
let requests = Promise.resolve(), waiting = 0, pause;

const valueOf = (field) => (field.type === "checkbox" ? (field.checked ? "on" : "") : field.value);

function request(action, press) {
  clearTimeout(pause);
  waiting++;
  requests = requests.then(async () => {
    const body = new URLSearchParams([...form.querySelectorAll("[name]")].map((field) => [field.name, valueOf(field)]));
    const sent = new Map(body);
    if (press) body.set("press", press);
    const response = await (action ? fetch(`/do/${action}`, { method: "POST", body }) : fetch("/screen"));
    if (!response.ok) return;
    const next = document.createElement("template");
    next.innerHTML = await response.text();
    // Behind a dialog the server takes no edits.
    if (action && !next.content.querySelector("dialog")) {
      for (const field of edited) if (sent.get(field.name) === valueOf(field)) edited.delete(field);
    }
    if (press) for (const field of form.querySelectorAll("[type=password]")) field.value = "";
    morph(form, next.content.firstChild);
    settle();
  }).catch(() => {}).finally(() => waiting--); // The application has quit, or is starting again.
}

const keyOf = (node) => node.nodeName + (node.dataset?.key ?? "");

function morph(node, next) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== next.data) node.data = next.data;
    return;
  }
  for (const { name } of [...node.attributes]) if (name !== "open" && !next.hasAttribute(name)) node.removeAttribute(name);
  if (edited.has(node)) return;
  for (const { name, value } of next.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  const old = new Map();
  for (const child of node.childNodes) old.set(keyOf(child), [...(old.get(keyOf(child)) ?? []), child]);
  const children = [...next.childNodes].map((child) => {
    const kept = old.get(keyOf(child))?.shift();
    if (kept) morph(kept, child);
    return kept ?? child;
  });
  for (const gone of [...old.values()].flat()) gone.remove();
  let place = node.firstChild;
  for (const child of children) child === place ? (place = place.nextSibling) : node.insertBefore(child, place);
  if (node.type === "checkbox") node.checked = next.checked;
  else if (node.name && node.type !== "password" && node.value !== (next.dataset.value ?? next.value)) node.value = next.dataset.value ?? next.value;
}

const greeted = new WeakSet();

function settle() {
  if (document.title !== form.dataset.title) document.title = form.dataset.title;
  form.querySelector("dialog:not([open])")?.showModal();
  for (const field of form.querySelectorAll("[data-focus]")) {
    if (!greeted.has(field) && field.checkVisibility()) {
      greeted.add(field);
      field.focus();
    }
  }
}

function press(control) {
  if (control.disabled || control.ariaDisabled) return;
  for (const menu of form.querySelectorAll(":popover-open")) menu.hidePopover();
  request(control.dataset.action || "edit", control.dataset.press);
}

form.addEventListener("submit", (e) => e.preventDefault());

form.addEventListener("click", (e) => {
  const control = e.target.closest("[data-press], [data-set]");
  if (!control) return;
  e.preventDefault();
  if (control.dataset.press) return press(control);
  const field = form.querySelector(`[name="${control.dataset.set}"]`);
  field.value = control.getAttribute("value");
  edited.add(field);
  request("edit");
});

form.addEventListener("input", (e) => {
  edited.add(e.target);
  clearTimeout(pause);
  if (e.target.type === "checkbox" || e.target.options) request("edit");
  else if (e.target.type !== "password") pause = setTimeout(request, 200, "edit");
});

form.addEventListener("cancel", (e) => {
  e.preventDefault();
  if (e.target.dataset.close) request(e.target.dataset.close, "dialog");
}, true);

document.addEventListener("keydown", (e) => {
  const shortcut = (e.ctrlKey || e.metaKey) && [...form.querySelectorAll("[data-shortcut]")].find((c) => c.dataset.shortcut === e.key);
  if (shortcut) {
    e.preventDefault();
    press(shortcut);
  } else if (e.key === "Enter" && e.target.dataset.enter) {
    request(e.target.dataset.enter, e.target.name);
  }
});

// This keeps the clock going, and shows work that the application finishes later.
setInterval(() => waiting || request([...edited].some((field) => field.isConnected && field.type !== "password") && "edit"), 1000);
settle();
