Redmine::DefaultData::Loader.load('en')
Setting.notified_events = []
Setting.login_required = '1'

project = Project.create!(name: 'Warehouse', identifier: 'warehouse')
manager = Role.find_by!(name: 'Manager')
people = {clerk: 'Casey Clerk', ana: 'Ana Ruiz', ben: 'Ben Okafor', mei: 'Mei Tanaka'}.map do |login, name|
  first, last = name.split
  user = User.new(firstname: first, lastname: last, mail: "#{login}@example.test", language: 'en')
  user.login = login.to_s
  user.password = 'trial-s3cret'
  user.save!
  Member.create!(project: project, user: user, roles: [manager])
  user
end

things = ['Dock door', 'Label printer', 'Forklift', 'Cold room', 'Scanner']
faults = ['needs a service', 'is noisy', 'has no manual', 'is due for inspection']
faults.product(things).each do |fault, thing|
  Issue.create!(project: project, tracker: Tracker.first, author: people.last, subject: "#{thing} #{fault}")
end
