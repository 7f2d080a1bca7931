#!/bin/sh
echo "Say: {{ say }}"
