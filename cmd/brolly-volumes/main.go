// Command brolly-volumes is the program of the pods that back up and restore a Stack's volumes.
package main

import "brolly.dev/brolly/stack/volumebackup/agent"

func main() { agent.Main() }
