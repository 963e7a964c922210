// Ant Design.
import { AutoComplete, Checkbox, DatePicker, Input, InputNumber, Radio, Select } from 'antd';
import dayjs from 'dayjs';
import { useState } from 'react';
import { OPENING, Row, show, useLazy, useMask } from './form.jsx';

const wide = { width: '100%' };
const items = (names) => names.map((value) => ({ value }));
const select = (p, more) => (
  <Row {...p}><Select id={p.id} style={wide} value={p.value || undefined} onChange={p.set} options={items(p.options)} {...more} /></Row>
);

show({
  widgets: {
    text: (p) => <Row {...p}><Input id={p.id} onChange={(e) => p.set(e.target.value)} /></Row>,
    mask(p) {
      const ref = useMask(p.set);
      return <Row {...p}><input id={p.id} ref={ref} /></Row>;
    },
    spin: (p) => <Row {...p}><InputNumber id={p.id} min={1} defaultValue={1} onChange={p.set} /></Row>,
    date: (p) => (
      <Row {...p}><DatePicker id={p.id} defaultPickerValue={dayjs(OPENING)} onChange={(day) => p.set(day?.format('YYYY-MM-DD'))} /></Row>
    ),
    check: (p) => <Checkbox onChange={(e) => p.set(e.target.checked)}>{p.label}</Checkbox>,
    radio: (p) => <Row {...p}><Radio.Group name={p.id} options={p.options} value={p.value} onChange={(e) => p.set(e.target.value)} /></Row>,
    list: (p) => select(p, { placeholder: 'Please select' }),
    search: (p) => select(p, { showSearch: true, allowClear: true }),
    lazy(p) {
      const [options, onPopupScroll] = useLazy(p.options);
      return select({ ...p, options }, { onPopupScroll });
    },
    suggest(p) {
      const [found, setFound] = useState([]);
      const search = (text) => {
        p.set('');
        setFound(p.options.filter((name) => text && name.includes(text)));
      };
      return <Row {...p}><AutoComplete id={p.id} style={wide} options={items(found)} onSearch={search} onSelect={p.set} /></Row>;
    },
  },
  find: {
    box: '.ant-select, .ant-checkbox-wrapper, input',
    open: '.ant-picker',
    up: '.ant-input-number-handler-up',
    radio: '.ant-radio-wrapper',
    option: '.ant-select-item-option',
    active: '.ant-select-item-option-active',
    day: '.ant-picker-cell-in-view',
    title: '.ant-picker-header-view',
    previous: '.ant-picker-header-prev-btn',
    next: '.ant-picker-header-next-btn',
  },
});
