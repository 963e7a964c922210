// Material UI, whose fields have labels of their own.
import Autocomplete from '@mui/material/Autocomplete';
import Checkbox from '@mui/material/Checkbox';
import FormControl from '@mui/material/FormControl';
import FormControlLabel from '@mui/material/FormControlLabel';
import FormLabel from '@mui/material/FormLabel';
import MenuItem from '@mui/material/MenuItem';
import Radio from '@mui/material/Radio';
import RadioGroup from '@mui/material/RadioGroup';
import TextField from '@mui/material/TextField';
import { AdapterDayjs } from '@mui/x-date-pickers/AdapterDayjs';
import { DesktopDatePicker } from '@mui/x-date-pickers/DesktopDatePicker';
import { LocalizationProvider } from '@mui/x-date-pickers/LocalizationProvider';
import dayjs from 'dayjs';
import { OPENING, show, useLazy, useMask } from './form.jsx';

const field = (p, more) => <TextField id={p.id} label={p.label} size="small" fullWidth onChange={(e) => p.set(e.target.value)} {...more} />;
const select = (p, onScroll) =>
  field(p, {
    select: true,
    value: p.value,
    slotProps: { select: { MenuProps: { slotProps: { paper: { onScroll, style: { maxHeight: 300 } } } } } },
    children: p.options.map((name) => <MenuItem key={name} value={name}>{name}</MenuItem>),
  });
const complete = (p, more) => (
  <Autocomplete id={p.id} size="small" options={p.options} onChange={(_, name) => p.set(name)}
    renderInput={(input) => <TextField {...input} label={p.label} />} {...more} />
);

show({
  frame: ({ children }) => <LocalizationProvider dateAdapter={AdapterDayjs}>{children}</LocalizationProvider>,
  widgets: {
    text: (p) => field(p),
    mask: (p) => field(p, { inputRef: useMask(p.set), onChange: undefined, slotProps: { inputLabel: { shrink: true } } }),
    spin: (p) => field(p, { type: 'number', defaultValue: 1 }),
    date: (p) => (
      <DesktopDatePicker label={p.label} referenceDate={dayjs(OPENING)} slotProps={{ textField: { size: 'small' } }}
        onChange={(day) => p.set(day?.format('YYYY-MM-DD'))} />
    ),
    check: (p) => <FormControlLabel label={p.label} control={<Checkbox onChange={(e) => p.set(e.target.checked)} />} />,
    radio: (p) => (
      <FormControl>
        <FormLabel id={p.id}>{p.label}</FormLabel>
        <RadioGroup row aria-labelledby={p.id} value={p.value} onChange={(e) => p.set(e.target.value)}>
          {p.options.map((name) => <FormControlLabel key={name} value={name} label={name} control={<Radio />} />)}
        </RadioGroup>
      </FormControl>
    ),
    list: (p) => select(p),
    lazy(p) {
      const [options, onScroll] = useLazy(p.options);
      return select({ ...p, options }, onScroll);
    },
    search: (p) => complete(p),
    suggest: (p) => complete(p, { freeSolo: true, filterOptions: (all, { inputValue }) => all.filter((name) => inputValue && name.includes(inputValue)) }),
  },
  find: {
    box: '.MuiInputBase-root, .MuiFormControlLabel-root',
    open: '.MuiInputAdornment-root button',
    radio: '.MuiFormControlLabel-root',
    option: '[role=option]',
    active: '[role=option].Mui-focused, [role=option]:focus',
    day: 'button.MuiPickersDay-root',
    title: '.MuiPickersCalendarHeader-label',
    previous: '[title="Previous month"]',
    next: '[title="Next month"]',
  },
});
