package main

func tuneGarbageCollector() {}
