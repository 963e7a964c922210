"""Prints the people of a Gramps database as JSON. Most of their fields are only in a pickled tuple."""
import json
import pickle
import sqlite3
import sys

GENDERS = ["female", "male", "unknown"]

people = []
for (blob,) in sqlite3.connect(sys.argv[1], timeout=10).execute("SELECT blob_data FROM person"):
    gender, name = pickle.loads(blob)[2:4]
    surnames = " ".join(surname[0] for surname in name[5])
    people.append({"given": name[4], "surname": surnames, "nickname": name[13], "gender": GENDERS[gender]})
json.dump(people, sys.stdout)
