// Package disk measures the pod's volumes.
package disk
