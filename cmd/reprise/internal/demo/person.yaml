# What the simulated person does. The recorder sees only the mouse and keyboard events that come of it.
version: 1
window: Riverside Clinic
params:
  password: {type: secret}
steps:
  - {type: nurse, into: {role: textbox, label: User}}
  - {type: {param: password}, into: {role: textbox, label: Password}}
  - click: {role: button, name: Sign in}
  - click: {role: row, showing: MR-1042}
  - click: {role: button, name: New visit}
  - {type: Sore throat, into: {role: textbox, label: Reason}}
  - {type: 2027-02-15, into: {role: textbox, label: Date}}
  - {choose: Urgent care, into: {role: combobox, label: Type}}
  - {check: true, into: {role: checkbox, name: Follow-up needed}}
  - {type: "Three days, no fever.\nRest and fluids.", into: {role: textbox, label: Note}}
  - click: {role: button, name: Save}
    expect: {role: button, name: New visit}
