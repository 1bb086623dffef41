#!/usr/bin/env node
require('../dist/zksh.js');
