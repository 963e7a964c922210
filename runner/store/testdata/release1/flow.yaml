version: 1
backend: auto
window: Riverside Clinic
app: riverside-clinic
params:
  date: {type: date}
  mrn: {type: text}
  note: {type: text, multiline: true}
  password: {type: secret}
  reason: {type: text}
  type: {type: choice, choices: [Routine check, Urgent care, Vaccination, Lab work, Phone call]}
  user: {type: text}
setup:
  - type: {param: user}
    into: {role: textbox, label: User}
  - type: {param: password}
    into: {role: textbox, label: Password}
  - click: {role: button, name: Sign in}
    expect: {role: tab, name: Patients}
steps:
  - click: {role: row, showing: {param: mrn}, column: MRN}
    expect: {role: heading, showing: {param: mrn}}
  - click: {role: button, name: New visit}
    expect: {role: textbox, label: Reason}
  - type: {param: reason}
    into: {role: textbox, label: Reason}
  - type: {param: date}
    into: {role: textbox, label: Date}
  - choose: {param: type}
    into: {role: combobox, label: Type}
  - check: true
    into: {role: checkbox, name: Follow-up needed}
  - type: {param: note}
    into: {role: textbox, label: Note}
  - click: {role: button, name: Save}
    identity: {role: heading, showing: {param: mrn}}
    saves: contract.yaml
    expect: {role: tab, name: Patients}
