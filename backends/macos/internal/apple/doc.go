// Package apple binds the parts of Apple's frameworks that the macOS backend calls. It decides nothing.
//
// purego checks no signature, so each function's type here follows its declaration in the macOS SDK:
// CFIndex, CFNumberType and size_t are 64 bits wide, other enumerations 32, Boolean is one byte and CGFloat a double.
//
// Calls are made inside [System.Do]. The [Scope] that it hands out owns each reference that a Create or
// Copy function returns, and releases them all when the call ends.
package apple
