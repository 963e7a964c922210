// Mantine.
import { Autocomplete, Checkbox, Group, MantineProvider, NumberInput, Radio, Select, TextInput } from '@mantine/core';
import '@mantine/core/styles.css';
import { DatePickerInput } from '@mantine/dates';
import '@mantine/dates/styles.css';
import dayjs from 'dayjs';
import { OPENING, show, useMask } from './form.jsx';

const select = (p, more) => <Select label={p.label} data={p.options} value={p.value || null} onChange={p.set} {...more} />;

show({
  frame: ({ children }) => <MantineProvider>{children}</MantineProvider>,
  widgets: {
    text: (p) => <TextInput label={p.label} onChange={(e) => p.set(e.target.value)} />,
    mask: (p) => <TextInput label={p.label} ref={useMask(p.set)} />,
    spin: (p) => <NumberInput label={p.label} min={1} defaultValue={1} onChange={p.set} />,
    date: (p) => (
      <DatePickerInput label={p.label} defaultDate={dayjs(OPENING).toDate()} onChange={(day) => p.set(dayjs(day).format('YYYY-MM-DD'))} />
    ),
    check: (p) => <Checkbox label={p.label} onChange={(e) => p.set(e.target.checked)} />,
    radio: (p) => (
      <Radio.Group label={p.label} value={p.value} onChange={p.set}>
        <Group>{p.options.map((name) => <Radio key={name} value={name} label={name} />)}</Group>
      </Radio.Group>
    ),
    list: (p) => select(p),
    search: (p) => select(p, { searchable: true }),
    suggest: (p) => <Autocomplete label={p.label} data={p.options} onOptionSubmit={p.set} />,
  },
  find: {
    box: '.mantine-Input-input, .mantine-Checkbox-label',
    open: '.mantine-Input-input',
    up: '[data-direction=up]',
    radio: '.mantine-Radio-label',
    option: '[role=option]',
    active: '[data-combobox-selected]',
    day: '.mantine-DatePickerInput-day:not([data-outside])',
    title: '.mantine-DatePickerInput-calendarHeaderLevel',
    previous: '[data-direction=previous]',
    next: '[data-direction=next]',
  },
});
