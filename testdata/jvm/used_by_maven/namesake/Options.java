package org.apache.commons.cli;

public class Options {}
