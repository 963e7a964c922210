// jQuery UI and Select2.
import $ from 'jquery';
import 'jquery-ui/dist/themes/base/jquery-ui.css';
import { useEffect, useRef } from 'react';
import select2 from 'select2';
import 'select2/dist/css/select2.css';
import { DELAY, OPENING, PAGE, Row, show, useMask } from './form.jsx';

window.jQuery = $;
require('jquery-ui/dist/jquery-ui.js');
select2(window, $);

// plugin makes a widget of some markup and a function that sets it up, again whenever its options change.
const plugin = (markup, start) => (p) => {
  const ref = useRef();
  useEffect(() => void start($(ref.current).html(markup(p)).children(), p), [p.options]);
  return <Row {...p}><div ref={ref} /></Row>;
};
const input = (p) => `<input id="${p.id}">`;
const select = (p) => `<select id="${p.id}"><option value="">Choose</option>${p.options.map((name) => `<option>${name}</option>`).join('')}</select>`;
const searched = (e, p, more) => e.select2({ width: '100%', placeholder: 'Choose', ...more }).on('change', () => p.set(e.val()));

function loadPage(options, { term = '', page = 1 }, done) {
  const found = options.filter((name) => name.includes(term));
  const results = found.slice((page - 1) * PAGE, page * PAGE).map((text) => ({ id: text, text }));
  const timer = setTimeout(() => done({ results, pagination: { more: page * PAGE < found.length } }), DELAY / 2);
  return { abort: () => clearTimeout(timer) };
}

show({
  widgets: {
    text: (p) => <Row {...p}><input id={p.id} onChange={(e) => p.set(e.target.value)} /></Row>,
    mask(p) {
      const ref = useMask(p.set);
      return <Row {...p}><input id={p.id} ref={ref} /></Row>;
    },
    spin: plugin(input, (e, p) => e.val(1).spinner({ min: 1 }).on('spinstop input', () => p.set(e.val()))),
    date: plugin(input, (e, p) =>
      e.datepicker({ defaultDate: new Date(`${OPENING}T12:00`) })
        .on('change', () => p.set($.datepicker.formatDate('yy-mm-dd', e.datepicker('getDate'))))),
    check: (p) => <label className="tick"><input type="checkbox" onChange={(e) => p.set(e.target.checked)} />{p.label}</label>,
    radio: plugin(
      (p) => p.options.map((name, i) => `<label>${name}<input type="radio" name="${p.id}" value="${name}" ${i ? '' : 'checked'}></label>`).join(''),
      (e, p) => e.find('input').checkboxradio().on('change', (event) => p.set(event.target.value))),
    list: plugin(select, (e, p) => e.selectmenu({ change: () => p.set(e.val()) })),
    long: plugin(select, (e, p) => searched(e, p, { minimumResultsForSearch: Infinity })),
    search: plugin(select, searched),
    lazy: plugin((p) => select({ ...p, options: [] }), (e, p) =>
      searched(e, p, { minimumResultsForSearch: Infinity, ajax: { transport: ({ data }, done) => loadPage(p.options, data, done) } })),
    suggest: plugin(input, (e, p) =>
      e.autocomplete({ source: p.options, select: (_, { item }) => p.set(item.value) }).on('input', () => p.set(''))),
  },
  find: {
    box: '.ui-selectmenu-button, .select2-selection, .tick, input',
    open: 'input',
    up: '.ui-spinner-up',
    radio: '.ui-checkboxradio-label',
    option: '.ui-menu-item-wrapper, .select2-results__option[aria-selected]',
    active: '.ui-menu-item-wrapper.ui-state-active, .select2-results__option--highlighted',
    day: '.ui-datepicker-calendar a',
    title: '.ui-datepicker-title',
    previous: '.ui-datepicker-prev',
    next: '.ui-datepicker-next',
  },
});
