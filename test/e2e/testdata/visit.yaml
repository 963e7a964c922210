version: 2
backend: auto
window: Riverside Clinic
app: riverside-clinic
params:
  date: {type: date}
  follow_up: {type: boolean}
  mrn: {type: text}
  note: {type: text, multiline: true}
  password: {type: secret}
  reason: {type: text}
  type: {type: choice, choices: [Routine check, Urgent care, Vaccination, Lab work, Phone call]}
  user: {type: text}
setup:
  - type: {param: user}
    into: {role: textbox, label: User}
    id: kwfr
  - type: {param: password}
    into: {role: textbox, label: Password}
    id: xnqv
  - press: enter
    into: {role: textbox, label: Password}
    expect: {role: tab, name: Patients}
    id: fshs
steps:
  - click: {role: row, showing: {param: mrn}, column: MRN}
    expect: {role: heading, showing: {param: mrn}}
    id: xbhd
  - click: {role: button, name: New visit}
    expect: {role: textbox, label: Reason}
    id: bpwn
  - type: {param: reason}
    into: {role: textbox, label: Reason}
    id: dbtt
  - type: {param: date}
    into: {role: textbox, label: Date}
    id: kqgs
  - choose: {param: type}
    into: {role: combobox, label: Type}
    id: bnmc
  - check: {param: follow_up}
    into: {role: checkbox, name: Follow-up needed}
    id: xhmn
  - type: {param: note}
    into: {role: textbox, label: Note}
    id: frgh
  - click: {role: button, name: Save}
    identity: {role: heading, showing: {param: mrn}}
    saves: contract.yaml
    expect: {role: tab, name: Patients}
    id: mndm
