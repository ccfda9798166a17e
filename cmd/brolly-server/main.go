// Command brolly-server runs the server operator.
package main

import "brolly.dev/brolly/operators/server"

func main() { server.Operator.Main() }
