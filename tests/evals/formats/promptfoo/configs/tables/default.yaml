vars: {userName: nobody}
assert:
  - {type: not-icontains, value: sorry}
