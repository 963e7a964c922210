-- KMyMoney has made the tables. fixLevel says that it need not convert anything.
UPDATE kmmFileInfo SET baseCurrency = 'USD', currencies = 1, accounts = 9, payees = 10, kvps = 1, logonUser = '', fixLevel = 5;
INSERT INTO kmmKeyValuePairs VALUES ('STORAGE', '', 'kmm-baseCurrency', 'USD');
INSERT INTO kmmCurrencies VALUES ('USD', 'US Dollar', 3, 'Currency', 36, 32, 32, '$', '100', '100', 4);

INSERT INTO kmmAccounts (id, parentId, accountType, accountName) VALUES
  ('AStd::Asset', NULL, 9, 'Asset'),
  ('AStd::Liability', NULL, 10, 'Liability'),
  ('AStd::Income', NULL, 12, 'Income'),
  ('AStd::Expense', NULL, 13, 'Expense'),
  ('AStd::Equity', NULL, 16, 'Equity'),
  ('A000001', 'AStd::Asset', 1, 'Checking'),
  ('A000002', 'AStd::Expense', 13, 'Postage'),
  ('A000003', 'AStd::Expense', 13, 'Repairs'),
  ('A000004', 'AStd::Expense', 13, 'Travel');
UPDATE kmmAccounts SET currencyId = 'USD', openingDate = '2020-01-01', isStockAccount = 'N', balance = '0/1', transactionCount = 0;

INSERT INTO kmmPayees (id, name) VALUES
  ('USER', 'Casey Clerk'),
  ('P000001', 'Alder Couriers'),
  ('P000002', 'Birch Hardware'),
  ('P000003', 'Cedar Taxis'),
  ('P000004', 'Dunmore Glass'),
  ('P000005', 'Elm Street Garage'),
  ('P000006', 'Fenwick Rail'),
  ('P000007', 'Garnet Print'),
  ('P000008', 'Harbour Freight'),
  ('P000009', 'Ivy Plumbing');
UPDATE kmmPayees SET matchData = 0, matchIgnoreCase = 'Y';
