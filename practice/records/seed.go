package records

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// The sign-in that every seeded database has.
const (
	User     = "nurse"
	Password = "otter-Lantern-58"
)

// Regulars open every register. Most have a neighbour that is easily taken for them.
var Regulars = []Patient{
	{MRN: "MR-1041", Name: "Phil Harmon", Born: "1958-03-14"},
	{MRN: "MR-1042", Name: "Alma Reyes", Born: "1984-07-02"},
	{MRN: "MR-1043", Name: "Philip Harmon", Born: "1958-03-14"},
	{MRN: "MR-1044", Name: "Zoë Müller", Born: "1992-12-09"},
	{MRN: "MR-1045", Name: "Tom Okafor", Born: "1976-05-27"},
	{MRN: "MR-1046", Name: "Grace Whitfield", Born: "1949-10-18"},
	{MRN: "MR-1047", Name: "Иван Петров", Born: "1967-01-30"},
	{MRN: "MR-1048", Name: "Maria Santos", Born: "1990-11-23"},
	{MRN: "MR-1049", Name: "Maria Santos", Born: "1990-11-23"},
	{MRN: "MR-2017", Name: "Dana Burns", Born: "1971-08-05"},
	{MRN: "MR-2O17", Name: "Dana Bums", Born: "1973-02-16"},
	{MRN: "MR-3155", Name: "Nora Lindqvist", Born: "2001-04-11"},
	{MRN: "MR-3l55", Name: "Noor Lindqvist", Born: "1999-09-21"},
	{MRN: "A-10", Name: "Sean O'Brien", Born: "1963-06-08"},
	{MRN: "A-100", Name: "Sian O'Brien", Born: "1965-06-08"},
	{MRN: "MR-10420", Name: "Alba Reyes", Born: "1987-02-07"},
}

var (
	givenNames = strings.Fields(
		"Ada Ben Carla Dev Elena Farid Gwen Hugo Ines Jonas Keiko Liam Mina Nils Olga Pedro Rosa Samir Tess Umar Vera Wen Yusuf",
	)
	familyNames = strings.Fields(
		"Abbott Baptiste Chen Dalton Eriksen Fontaine Gupta Haddad Ibarra Jansen Kowalski " +
			"Larkin Mbeki Novak Ortega Pryce Quinn Rossi Sato Thorne Varga Walsh Young",
	)
)

func seeded(i int, seed uint64) Patient {
	if i < len(Regulars) {
		return Regulars[i]
	}
	r := rand.New(rand.NewPCG(seed, uint64(i)))
	return Patient{
		MRN:  fmt.Sprint("MR-", 40000+i),
		Name: givenNames[r.IntN(len(givenNames))] + " " + familyNames[r.IntN(len(familyNames))],
		Born: time.Date(1935, 1, 1+r.IntN(85*365), 0, 0, 0, 0, time.UTC).Format(time.DateOnly),
	}
}
