//! What explains an error or a warning, and what `#pragma message` prints.

table! {
    Note 0 pragma_message(text) ["#pragma-messages"] "{text}";
    Note 0 more_warnings(count) "{count} more warnings are not shown";
    Note 0 included_here() "in the file that is included here";
    Note 0 macro_defined(name) "the macro '{name}' is expanded there, and defined here";
    Note 0 called_here(name) "in '{name}', which is called here";
    Note 0 candidate(function) "one candidate is '{function}'";
    Note 0 candidate_count(function, count) "'{function}' cannot take {count} arguments";
    Note 0 candidate_argument(function, number, given) "'{function}' cannot take '{given}' as argument {number}";
    Note 0 choice_made() "the choice is made here";
    Note 0 possible_choice() "it may be this one";
    Note 0 searched(places) "{places}";
    Note 0 stray_character(number, name) "the character is U+{number}, {name}";
    Note 0 cut_by_nul() "a NUL byte ends the file here";
    Note 0 busy_line(percent) "this line takes about {percent}% of the instructions";
    Note 0 instance_used() "in the instance of a template that is used here";
    Note 0 template_ignored(cause) "a template is passed over: {cause}";
}
