# Turns CLI11's help into manual page markup. Each command's help follows a line "Command: NAME",
# and has a summary, a usage line, and groups of indented entries that each end with an empty line.

# CLI11 starts a description in this column, on the next line if the name reaches it.
BEGIN { COLUMN = 31 }

function escaped(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/'/, "\\(aq", text)
  gsub(/`/, "\\(ga", text)
  gsub(/\^/, "\\(ha", text)
  gsub(/~/, "\\(ti", text)
  return "\\&" text
}

function entry(name, description,    value) {
  if (name ~ /^-h,--help/) return ""
  sub(/ (Needs|Excludes):.*/, "", name)
  sub(/ +$/, "", name)
  if (sub(/ REQUIRED$/, "", name) && name ~ /^-/) description = "(required) " description
  value = name
  sub(/ .*/, "", name)
  value = substr(value, length(name) + 1)
  # An argument's name is its value's too.
  if (name !~ /^-/) value = ""
  gsub(/,/, ", ", name)
  return ".TP\n\\fB" escaped(name) "\\fI" escaped(value) "\\fR\n" escaped(description) "\n"
}

function entries(    i, text) {
  for (i = 1; i <= count; i++) {
    if (lines[i + 1] ~ /^   /) {
      text = text entry(substr(lines[i], 3), substr(lines[i + 1], COLUMN))
      i++
    } else if (substr(lines[i], COLUMN - 1) ~ /^ / && lines[i] !~ / (Needs|Excludes):|REQUIRED$/ ||
               lines[i] ~ /[^ ]  /) {
      text = text entry(substr(lines[i], 3, COLUMN - 3), substr(lines[i], COLUMN))
    } else {
      text = text entry(substr(lines[i], 3), "")
    }
  }
  return text
}

function end_group(    i, text) {
  if (group == "Examples") {
    print ".PP\nExamples:"
    for (i = 1; i <= count; i++) print ".IP \"\" 4\n" escaped(substr(lines[i], 3))
  } else if (group == "Positionals" || group == "Options") {
    printf "%s", entries()
  } else if ((text = entries()) in first_with) {
    print ".PP\n" group " options are as for \\fB" escaped(first_with[text]) "\\fR."
  } else {
    first_with[text] = command
    printf ".PP\n%s options:\n%s", group, text
  }
  group = ""
  count = 0
  split("", lines)
}

sub(/^Command: /, "") { command = $0; next }
/^Usage: / { print ".SS " escaped(substr($0, 8)) "\n" escaped(summary) "."; next }
/^[A-Z][a-z]*:$/ { group = substr($0, 1, length($0) - 1); next }
/^$/ { if (group) end_group(); next }
group { lines[++count] = $0; next }
{ summary = $0 }
