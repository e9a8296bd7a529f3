package main

// On Windows a broken pipe raises no signal: the write fails, and the run reports that.

func whenReaderLeaves(func()) {}

func stdoutBroken() bool { return false }
