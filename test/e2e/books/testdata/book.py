"""Writes a book of accounts with three cash accounts to the new file named."""
import sys

import gnucash

session = gnucash.Session()
book = session.book
for name in ("Safe", "Till", "Wallet"):
    account = gnucash.Account(book)
    book.get_root_account().append_child(account)
    account.SetName(name)
    account.SetType(gnucash.ACCT_TYPE_CASH)
    account.SetCommodity(book.get_table().lookup("CURRENCY", "USD"))
session.begin("sqlite3://" + sys.argv[1], gnucash.SessionOpenMode.SESSION_NEW_STORE)
session.save()
session.end()
