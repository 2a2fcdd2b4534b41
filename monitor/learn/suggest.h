// Guessing where a log has its labels, the keys of its conversations and its times.
#pragma once

#include <string>

#include "monitor/learn/survey.h"

namespace gtc::learn {

/// The options that would supply what the survey found missing, as a shell takes them. It is empty
/// if no column could be the missing label or key.
///
/// A label and a key are likely if the label before, under the same key, says much about the next.
/// A column's name counts too, and decides in a small log.
std::string suggest_options(const Survey& survey);

/// The options that would supply the times, if the log lacks them and some column could be them.
std::string suggest_time_options(const Survey& survey);

}  // namespace gtc::learn
