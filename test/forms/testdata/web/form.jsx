// Shows a generated form with one library's widgets, and tells the test where they are.
import dayjs from 'dayjs';
import IMask from 'imask';
import { useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';

// How long a dependent list takes to fill, in milliseconds, and how many options a lazy one loads at a time.
export const DELAY = 600;
export const PAGE = 14;
export const OPENING = '2027-03-01';

const post = (path, body) => fetch(path, { method: 'POST', body: JSON.stringify(body) });
const initial = { spin: () => '1', check: () => 'false', radio: (field) => field.options[0] };
let current = {};

// useMask gives the ref of an input that IMask shapes.
export function useMask(set) {
  const [input, setInput] = useState(null);
  useEffect(() => {
    const mask = input && IMask(input, { mask: '000-000' });
    mask?.on('accept', () => set(mask.value));
  }, [input]);
  return setInput;
}

// useLazy gives the options loaded so far, and a handler of scrolling that loads more.
export function useLazy(options) {
  const [count, setCount] = useState(PAGE);
  const onScroll = ({ currentTarget: list }) => {
    if (list.scrollTop + list.clientHeight > list.scrollHeight - 12) setTimeout(() => setCount(count + PAGE), DELAY / 2);
  };
  return [options.slice(0, count), onScroll];
}

function Field({ library, field, parent, above, value, set }) {
  const [options, setOptions] = useState(field.options);
  useEffect(() => {
    if (field.kind !== 'dependent' || !parent) return;
    const timer = setTimeout(() => {
      setOptions(field.optionsBy[parent]);
      set('');
    }, DELAY);
    return () => clearTimeout(timer);
  }, [field.kind === 'dependent' && parent]);
  const Widget = library.widgets[field.kind] ?? library.widgets.list;
  const props = { id: field.label.toLowerCase(), label: field.label, options, above, value, set };
  return <div data-field={field.label} style={{ marginBottom: 14 }}><Widget {...props} /></div>;
}

// Row puts a label before or above a widget that has none of its own.
export function Row({ id, label, above, children }) {
  return (
    <div style={{ display: above ? 'block' : 'flex', alignItems: 'center' }}>
      <label htmlFor={id} style={{ display: 'block', width: 110, marginBottom: 2 }}>{label}</label>
      <div style={{ width: 320 }}>{children}</div>
    </div>
  );
}

function Form({ library, form }) {
  const [values, setValues] = useState(Object.fromEntries(form.fields.map((f) => [f.label, initial[f.kind]?.(f) ?? ''])));
  const [saved, setSaved] = useState(false);
  current = values;
  return (
    <main style={{ margin: '12px 40px', width: 460, fontFamily: 'sans-serif' }}>
      <h2>New dispatch</h2>
      {form.fields.map((field, i) => (
        <Field key={i} library={library} field={field} above={form.labelsAbove} parent={values[form.fields[i - 1]?.label]}
          value={values[field.label]} set={(value) => setValues((old) => ({ ...old, [field.label]: String(value ?? '') }))} />
      ))}
      <button id="save" onClick={() => post('/submit', current).then(() => setSaved(true))}>Save</button>
      {saved && <p>Saved</p>}
    </main>
  );
}

function spot(element, covered) {
  const box = element?.getBoundingClientRect();
  if (!box?.width) return;
  const x = box.left + Math.min(box.width / 2, 40), y = box.top + box.height / 2;
  const shows = (dy) => element.contains(document.elementFromPoint(x, y + dy));
  if (!covered && !(shows(-4) && shows(4))) return;
  return [Math.round(screenX + (outerWidth - innerWidth) / 2 + x), Math.round(screenY + outerHeight - innerHeight + y)];
}

// describe gives the view. The library's selectors find the parts of its widgets.
function describe(find) {
  const shown = (selector) => (selector ? [...document.querySelectorAll(selector)].filter((e) => spot(e)) : []);
  const places = { Save: spot(document.getElementById('save')) };
  for (const field of document.querySelectorAll('[data-field]')) {
    const label = field.dataset.field;
    places[label] = spot(field.querySelector(find.box), true);
    places[`${label}/text`] = spot(field.querySelector('input:not([aria-hidden], [readonly])'), true);
    places[`${label}/open`] = spot(field.querySelector(find.open), true);
    places[`${label}/up`] = spot(field.querySelector(find.up), true);
    for (const radio of field.querySelectorAll(find.radio)) places[`${label}/${radio.textContent.trim()}`] = spot(radio);
  }
  const options = shown(find.option);
  for (const option of options) places[`option/${option.textContent}`] = spot(option);
  places.list = spot(options[options.length >> 1]);
  for (const day of shown(find.day)) places[`day/${day.textContent}`] = spot(day);
  for (const name of ['more', 'previous', 'next']) places[name] = spot(shown(find[name])[0]);
  const title = places.next && shown(find.title)[0]?.textContent.match(/([A-Z][a-z]{2})\D*(\d{4})/);
  return {
    places,
    values: current,
    focus: document.activeElement.closest('[data-field]')?.dataset.field,
    active: shown(find.active)[0]?.textContent,
    month: title ? dayjs(`1 ${title[1]} ${title[2]}`).format('YYYY-MM') : '',
  };
}

export async function show(library) {
  const form = await (await fetch('/form')).json();
  const Frame = library.frame ?? (({ children }) => children);
  createRoot(document.getElementById('root')).render(<Frame><Form library={library} form={form} /></Frame>);
  // A person sees only what has been drawn, and waits for a list that is still sliding open.
  const moves = (a) => a.playState === 'running' && a.effect.getTiming().iterations !== Infinity;
  while (form.watched) {
    await new Promise((drawn) => setTimeout(() => requestAnimationFrame(drawn), 150));
    if (document.getElementById('save') && !document.getAnimations().some(moves)) {
      navigator.sendBeacon('/view', JSON.stringify(describe(library.find)));
    }
  }
}
