// Command kubectl-brolly is the kubectl plugin that shows and drives Stacks.
package main

import "brolly.dev/brolly/internal/cli"

func main() { cli.Main() }
