// Package e2e holds the tests that build btfilt and run it as a user would.
package e2e
