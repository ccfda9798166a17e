// Command brolly-stack runs the stack operator.
package main

import (
	"os"

	stackcontroller "brolly.dev/brolly/stack/controller"
)

func main() { stackcontroller.New(os.Getenv("RELATED_IMAGE_VOLUMES")).Main() }
