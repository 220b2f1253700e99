// Package layers holds only the tests of which package may import what.
package layers
