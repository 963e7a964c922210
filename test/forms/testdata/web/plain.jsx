// No library: the browser's own fields, and home-made lists that have no ARIA roles and no declared labels.
import { useEffect, useRef, useState } from 'react';
import { Row, show, useLazy } from './form.jsx';

const PER_PAGE = 6;
const box = { border: '1px solid #888', padding: 6, height: 18, width: 280, cursor: 'pointer' };
const panel = { position: 'absolute', zIndex: 1, width: 292, maxHeight: 220, overflowY: 'auto', background: '#fff', border: '1px solid #888' };

// useList gives the state of a list that is worked by mouse or keys, and its panel.
function useList(options, take) {
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(-1);
  const root = useRef();
  useEffect(() => void root.current.querySelector('.active')?.scrollIntoView({ block: 'nearest' }), [active]);
  useEffect(() => document.addEventListener('mousedown', (e) => root.current.contains(e.target) || setOpen(false)), []);
  const pick = (name) => {
    take(name);
    setOpen(false);
    setActive(-1);
  };
  const onKeyDown = (e) => {
    if (e.key === 'ArrowDown') setActive(Math.min(active + 1, options.length - 1));
    else if (e.key === 'Enter' && open && active >= 0) pick(options[active]);
    else if (e.key === 'Escape') setOpen(false);
    else if (e.key === ' ' && e.target.tagName !== 'INPUT') setOpen(true);
    else return;
    e.preventDefault();
  };
  const rows = (spell = (name) => name) => options.map((name, i) => (
    <div key={name} className={i === active ? 'row active' : 'row'} onClick={() => pick(name)}
      style={{ padding: 6, background: i === active ? '#cde' : '' }}>{spell(name)}</div>
  ));
  return { open, setOpen, rows, frame: { ref: root, onKeyDown } };
}

function DropDown({ p, options, onScroll, header, footer }) {
  const list = useList(options, p.set);
  return (
    <Row {...p} id={undefined}>
      <div {...list.frame}>
        <div className="box" tabIndex={0} style={box} onClick={() => list.setOpen(!list.open)}>{p.value || 'Choose'}</div>
        {list.open && <div style={panel} onScroll={onScroll}>{header}{list.rows()}{footer}</div>}
      </div>
    </Row>
  );
}

show({
  widgets: {
    text: (p) => <Row {...p}><input id={p.id} onChange={(e) => p.set(e.target.value)} /></Row>,
    spin: (p) => <Row {...p}><input id={p.id} type="number" defaultValue={1} onChange={(e) => p.set(e.target.value)} /></Row>,
    check: (p) => <label className="box"><input type="checkbox" onChange={(e) => p.set(e.target.checked)} />{p.label}</label>,
    radio: (p) => (
      <Row {...p}>
        {p.options.map((name) => (
          <label key={name} className="radio"><input type="radio" name={p.id} checked={p.value === name} onChange={() => p.set(name)} />{name}</label>
        ))}
      </Row>
    ),
    dependent: (p) => (
      <Row {...p}>
        <select id={p.id} value={p.value} onChange={(e) => p.set(e.target.value)}>
          <option value="">Choose</option>
          {p.options.map((name) => <option key={name}>{name}</option>)}
        </select>
      </Row>
    ),
    list: (p) => <DropDown p={p} options={p.options} />,
    lazy(p) {
      const [options, onScroll] = useLazy(p.options);
      return <DropDown p={p} options={options} onScroll={onScroll} />;
    },
    paged(p) {
      const [first, setFirst] = useState(0);
      const footer = (
        <div>
          <button disabled={first === 0} onClick={() => setFirst(first - PER_PAGE)}>Previous</button>
          <button className="more" disabled={first + PER_PAGE >= p.options.length} onClick={() => setFirst(first + PER_PAGE)}>Next</button>
        </div>
      );
      return <DropDown p={p} options={p.options.slice(first, first + PER_PAGE)} footer={footer} />;
    },
    search(p) {
      const [text, setText] = useState('');
      const header = <input autoFocus value={text} onChange={(e) => setText(e.target.value)} />;
      return <DropDown p={p} options={p.options.filter((name) => name.includes(text))} header={header} />;
    },
    suggest(p) {
      const [text, setText] = useState('');
      const list = useList(p.options.filter((name) => name.startsWith(text)), (name) => {
        setText(name);
        p.set(name);
      });
      const edit = (e) => {
        setText(e.target.value);
        p.set('');
        list.setOpen(e.target.value.length > 1);
      };
      return (
        <Row {...p}>
          <div {...list.frame}>
            <input id={p.id} value={text} onChange={edit} />
            {list.open && <div style={panel}>{list.rows((name) => <><b>{text}</b>{name.slice(text.length)}</>)}</div>}
          </div>
        </Row>
      );
    },
  },
  find: { box: '.box, input, select', radio: '.radio', option: '.row, option', active: '.active, option:focus', more: '.more' },
});
