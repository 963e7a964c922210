//go:build linux

package linux

import (
	"math"

	"github.com/reprise/reprise/backends/linux/internal/atspi"
)

const (
	screenCoordinates = 0
	windowCoordinates = 1
	scrollAnywhere    = 6
)

var (
	launcher = atspi.Object{Bus: "org.a11y.Bus", Path: "/org/a11y/bus"}

	getAddress = atspi.Request(launcher.Bus, "GetAddress")

	toolkitName    = atspi.Optional(atspi.Property("Application", "ToolkitName", atspi.Moment))
	toolkitVersion = atspi.Optional(atspi.Property("Application", "Version", atspi.Moment))
	directAddress  = atspi.Optional(atspi.Method("Application", "GetApplicationBusAddress", "", atspi.Moment))

	role            = atspi.Method("Accessible", "GetRole", "", atspi.Forever)
	roleIfAny       = atspi.Optional(atspi.Method("Accessible", "GetRole", "", atspi.Moment))
	interfaces      = atspi.Method("Accessible", "GetInterfaces", "", atspi.Forever)
	identifier      = atspi.Optional(atspi.Property("Accessible", "AccessibleId", atspi.Forever))
	state           = atspi.Method("Accessible", "GetState", "", atspi.Moment)
	children        = atspi.Method("Accessible", "GetChildren", "", atspi.Moment)
	childrenIfAny   = atspi.Optional(atspi.Method("Accessible", "GetChildren", "", atspi.Moment))
	relations       = atspi.Method("Accessible", "GetRelationSet", "", atspi.Moment)
	parent          = atspi.Optional(atspi.Property("Accessible", "Parent", atspi.Moment))
	position        = atspi.Method("Accessible", "GetIndexInParent", "", atspi.Moment)
	name            = atspi.Property("Accessible", "Name", atspi.Moment)
	nameIfAny       = atspi.Optional(atspi.Property("Accessible", "Name", atspi.Moment))
	attributes      = atspi.Optional(atspi.Method("Accessible", "GetAttributes", "", atspi.Forever))
	description     = atspi.Property("Accessible", "Description", atspi.Moment)
	extents         = atspi.Method("Component", "GetExtents", "u", atspi.Moment, screenCoordinates)
	extentsIfAny    = atspi.Optional(atspi.Method("Component", "GetExtents", "u", atspi.Moment, screenCoordinates))
	extentsInWindow = atspi.Method("Component", "GetExtents", "u", atspi.Moment, windowCoordinates)
	atPointInWindow = atspi.Optional(
		atspi.Method("Component", "GetAccessibleAtPoint", "iiu", atspi.Moment, windowCoordinates),
	)
	scrollTo  = atspi.Method("Component", "ScrollTo", "u", atspi.Moment, scrollAnywhere)
	atPoint   = atspi.Method("Component", "GetAccessibleAtPoint", "iiu", atspi.Moment, screenCoordinates)
	text      = atspi.Method("Text", "GetText", "ii", atspi.Moment, 0, -1)
	textToEnd = atspi.Method("Text", "GetText", "ii", atspi.Moment, 0, math.MaxInt32)
	textIfAny = atspi.Optional(atspi.Method("Text", "GetText", "ii", atspi.Moment, 0, -1))
	chosen    = atspi.Optional(atspi.Method("Selection", "GetSelectedChild", "i", atspi.Moment, 0))

	rowCount      = atspi.Property("Table", "NRows", atspi.Moment)
	columnCount   = atspi.Property("Table", "NColumns", atspi.Moment)
	columnHeader  = atspi.Method("Table", "GetColumnHeader", "i", atspi.Moment)
	rowAtIndex    = atspi.Method("Table", "GetRowAtIndex", "i", atspi.Moment)
	cellAt        = atspi.Method("Table", "GetAccessibleAt", "ii", atspi.UntilEvent)
	cellAtNow     = atspi.Method("Table", "GetAccessibleAt", "ii", atspi.Moment)
	cellIfAny     = atspi.Optional(atspi.Method("Table", "GetAccessibleAt", "ii", atspi.Moment))
	columnAtIndex = atspi.Method("Table", "GetColumnAtIndex", "i", atspi.Moment)
	selectRow     = atspi.Optional(atspi.Method("Table", "AddRowSelection", "i", atspi.Moment))
	cellName      = atspi.Property("Accessible", "Name", atspi.UntilEvent)
	cellParts     = atspi.Method("Accessible", "GetChildren", "", atspi.UntilEvent)

	value        = atspi.Property("Value", "CurrentValue", atspi.Moment)
	minimumValue = atspi.Property("Value", "MinimumValue", atspi.Moment)
	maximumValue = atspi.Property("Value", "MaximumValue", atspi.Moment)
)

// dispensable are the questions that only a dead element refuses, or whose answers hide no other element.
var dispensable = []*atspi.Question{role, interfaces, state, relations, description}

const labelledBy = 2
