version: 1
effects:
  - kind: record_written
    table: visit
    match:
      kind: {param: type, codes: {Urgent care: URG}, empty: either}
      note: {param: note, empty: either}
      patient_id: {ref: patient.id, where: {mrn: {param: mrn}}}
      reason: {param: reason, empty: either}
      visit_date: {param: date, empty: either}
    free: [created_at, created_by, follow_up, id]
  - kind: field_equals
    table: patient
    match:
      mrn: {param: mrn}
    fields:
      status: seen
    free: [updated_at]
frame:
  database:
    allow_tables:
      - {table: audit_log, mode: append_only}
  attribution:
    ours: [{param: user}]
    authors:
      - {created_by: created_by}
unmapped: []
