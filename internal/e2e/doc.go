// Package e2e tests the built hostcast binary from outside, as a user runs it.
package e2e
