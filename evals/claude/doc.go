// Package claude is a computer-use agent on Anthropic's Messages API.
//
// Each call holds the task, the turns so far as text, and one screenshot, so its size is known
// beforehand and hardly grows.
package claude
