// A list of expenses in AG Grid, and an Ant Design modal with a react-select for a new one.
import { AgGridReact } from 'ag-grid-react';
import { Button, DatePicker, Form, Input, InputNumber, Modal, Radio, Select, Typography, message } from 'antd';
import dayjs from 'dayjs';
import React, { useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';
import ReactSelect from 'react-select';
import 'ag-grid-community/styles/ag-grid.css';
import 'ag-grid-community/styles/ag-theme-quartz.css';

const options = (names) => names.map((name) => ({ value: name, label: name }));
const categories = options(['Meals', 'Office', 'Software', 'Travel']);
const vendors = options(['Alder Couriers', 'Birch Hardware', 'Cedar Taxis', 'Dunmore Deli', 'Fenwick Rail', 'Garnet Print']);
const columns = ['purpose', 'vendor', 'category', 'day', 'amount', 'payment'].map((field) => ({ field, flex: 1 }));
const required = [{ required: true }];

function Expenses() {
  const [rows, setRows] = useState([]);
  const [open, setOpen] = useState(false);
  const [form] = Form.useForm();
  const load = async () => setRows(await (await fetch('/expenses')).json());
  useEffect(() => void load(), []);

  async function save(values) {
    const body = JSON.stringify({ ...values, vendor: values.vendor.value, day: values.day.format('YYYY-MM-DD') });
    await fetch('/expenses', { method: 'POST', body });
    setOpen(false);
    form.resetFields();
    message.success('Expense saved');
    await load();
  }

  return (
    <main>
      <Typography.Title level={2}>Expenses</Typography.Title>
      <Button type="primary" onClick={() => setOpen(true)}>New expense</Button>
      <div className="ag-theme-quartz" style={{ height: 480, marginTop: 12 }}>
        <AgGridReact rowData={rows} columnDefs={columns} />
      </div>
      <Modal title="New expense" open={open} okText="Save" onOk={form.submit} onCancel={() => setOpen(false)} destroyOnHidden>
        <Form form={form} labelCol={{ span: 6 }} onFinish={save}>
          <Form.Item name="purpose" label="Purpose" rules={required}><Input /></Form.Item>
          <Form.Item name="amount" label="Amount" rules={required}><InputNumber min={0} /></Form.Item>
          <Form.Item name="day" label="Date" rules={required}><DatePicker defaultPickerValue={dayjs('2027-03-01')} /></Form.Item>
          <Form.Item name="vendor" label="Vendor" rules={required} htmlFor="vendor-input">
            <ReactSelect inputId="vendor-input" classNamePrefix="vendor" options={vendors} />
          </Form.Item>
          <Form.Item name="category" label="Category" rules={required}><Select options={categories} /></Form.Item>
          <Form.Item name="payment" label="Paid by" rules={required}><Radio.Group options={['Card', 'Cash']} /></Form.Item>
        </Form>
      </Modal>
    </main>
  );
}

createRoot(document.getElementById('root')).render(<Expenses />);
