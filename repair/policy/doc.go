// Package policy approves routine proposals in advance. A [Policy] is a standard change: a file that names flows and
// classes of fix, has an expiry, and is signed by a person with an SSH key.
//
// A [Folder] holds the policies of one state folder and the keys that may sign them, and [Folder.Apply] approves a
// proposal that one of them allows. Some proposals need a person whatever a policy says, such as any that touches a save.
package policy
